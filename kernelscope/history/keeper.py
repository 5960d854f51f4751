"""A script that runs a command until its own input closes, which happens even when its parent is killed."""

import os
import signal
import subprocess
import sys
import threading


def main(command: list[str]) -> int:
    child = subprocess.Popen(command, stdin=subprocess.DEVNULL)

    def end(*_: object) -> None:
        child.terminate()
        last_resort = threading.Timer(5, child.kill)
        last_resort.daemon = True
        last_resort.start()

    def end_with_input() -> None:
        os.read(0, 1)
        end()

    signal.signal(signal.SIGTERM, end)
    signal.signal(signal.SIGINT, end)
    threading.Thread(target=end_with_input, daemon=True).start()
    return child.wait()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
