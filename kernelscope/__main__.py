from kernelscope.dashboard.cli.main import run

run()
