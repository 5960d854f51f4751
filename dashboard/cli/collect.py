"""`kernelscope collect`"""

import argparse
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kernelscope.errors import InputError

from . import analyze, console, options

if TYPE_CHECKING:
    from kernelscope.collectors.request import Request

SUMMARY = "Profile a program with this machine's profiler, and write a run folder"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s -o RUN [options] -- COMMAND..."
    count = options.whole_number(0, 10**9)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="RUN", help="the run folder to write")
    parser.add_argument(
        "--backend", help="amd, nvidia, ascend or pytorch, or a tool such as ncu (default: by hardware)"
    )
    options.add_python(parser)
    what = parser.add_argument_group("what to collect")
    what.add_argument(
        "--set",
        choices=("quick", "roofline", "full"),
        default="roofline",
        help="quick gives the bound; roofline (default) the share of the roof too; full every panel",
    )
    many: dict[str, Any] = {"action": "extend", "nargs": "+", "default": []}
    what.add_argument(
        "-b", "--block", dest="blocks", metavar="PANEL", help="only these panels, in place of a set", **many
    )
    what.add_argument("-k", "--kernel", dest="kernels", metavar="KERNEL", help="substrings, globs or re:REGEX", **many)
    what.add_argument("--nvtx", metavar="RANGE", help="only launches in these NVTX ranges (ncu)", **many)
    what.add_argument("--device", type=count, metavar="N", help="run on this device alone")
    what.add_argument("--launch-skip", type=count, default=0, metavar="N", help="leave out the first launches")
    what.add_argument("--launch-count", type=count, metavar="N", help="stop after these; 0 lifts ncu's default limit")
    what.add_argument("--soc", metavar="CHIP", help="the chip, where it cannot be asked")
    what.add_argument("--config-dir", type=Path, action="append", default=[], metavar="DIR", help="your own panels")
    how = parser.add_argument_group("running")
    how.add_argument("--timeout", type=options.seconds, metavar="SECONDS", help="for each pass")
    how.add_argument("--dry-run", action="store_true", help="print the commands and the pass count; run nothing")
    again = how.add_mutually_exclusive_group()
    again.add_argument("--resume", action="store_true", help="reuse the passes that had finished")
    again.add_argument("--force", action="store_true", help="replace an earlier run")
    parser.add_argument("program", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)


def execute(args: argparse.Namespace) -> int:
    from kernelscope.collectors.collect import Observer, collect, destination
    from kernelscope.collectors.worker.ranks import own_rank

    request = _request(args)
    if args.dry_run:
        _print_plan(request)
        return 0
    collect(request, Observer(console.say, _echo), force=args.force, resume=args.resume)
    console.say(f"Wrote {destination(request)}")
    if own_rank():
        return 0
    parser = argparse.ArgumentParser()
    analyze.configure(parser)
    flags = [*(f"--config-dir={each}" for each in args.config_dir), *([f"--soc={args.soc}"] if args.soc else [])]
    return analyze.execute(parser.parse_args([f"--path={destination(request)}", *flags]))


def _request(args: argparse.Namespace) -> "Request":
    from kernelscope.collectors.request import Request

    command = tuple(args.program[args.program[:1] == ["--"] :])
    if not command:
        raise InputError("no program was given. Put it last: kernelscope collect -o RUN -- python train.py")
    request = Request(
        command,
        args.output,
        backend=args.backend,
        python=args.python,
        counter_set=args.set,
        blocks=tuple(args.blocks),
        kernels=tuple(args.kernels),
        device=args.device,
        launch_skip=args.launch_skip,
        launch_count=args.launch_count,
        nvtx=tuple(args.nvtx),
        timeout_s=args.timeout,
        soc=args.soc,
        config_dirs=tuple(args.config_dir),
        is_dry_run=args.dry_run,
    )
    if args.python and not request.takes_interpreter:
        raise InputError(f"--python has no effect on '{command[0]}'. Name the interpreter in the command instead.")
    return request


def _print_plan(request: "Request") -> None:
    from kernelscope.collectors.collect import plan_for
    from kernelscope.errors import counted

    backend, plan = plan_for(request)
    console.warn(plan.notes)
    print(f"# {backend.NAMES[0]}: {counted(sum(step.is_pass for step in plan.steps), 'pass')}")
    for step in plan.steps:
        for name, text in step.files.items():
            lines = text.splitlines()
            print(f"# {step.name}/{name}: {lines[0] if len(lines) == 1 else counted(len(lines), 'line')}")
        settings = [f"{name}={shlex.quote(value)}" for name, value in step.env.items()]
        print(" ".join([*settings, shlex.join(step.argv)]))


def _echo(chunk: bytes) -> None:
    """The program's output goes to stderr, which leaves stdout to the result."""
    sys.stderr.write(chunk.decode(errors="replace"))
    sys.stderr.flush()
