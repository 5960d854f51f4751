"""A script that has torch_npu parse a pass's captures, in the interpreter that made them."""

import json
import os
import sys
from pathlib import Path

_PARSE = "import sys; from torch_npu.profiler.profiler import analyse; analyse(profiler_path=sys.argv[1])"

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    for path in sorted(folder.glob("*.process.json")):
        facts = json.loads(path.read_bytes())
        if facts.get("is_finished"):
            os.execv(facts["python"], [facts["python"], "-c", _PARSE, str(folder / "captures")])
