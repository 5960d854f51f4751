"""Finds KernelBench's reference files, and the candidates that belong to each."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

_MARKS = [re.compile(rf"^{each}\b".encode(), re.M) for each in ("class Model", "def get_inputs", "def get_init_inputs")]
_SAMPLE = re.compile(r"level_(\d+)_problem_(\d+)_sample_(\d+)_kernel")
_LEVEL = re.compile(r"level_?(\d+)")
_NUMBER = re.compile(r"(\d+)_")


@dataclass(frozen=True)
class Problem:
    reference: Path
    candidates: tuple[Path, ...]  # one, unless it is missing or in doubt


def find_problems(candidates: Path, reference: Path) -> dict[str, Problem]:
    """By name: the reference's relative path, with the sample's number where a problem has several."""
    references = [each for each in _sources(reference) if _is_reference(each)]
    stems = Counter(each.stem for each in references)
    offered = set(_sources(candidates)) if references else set()
    if candidates.resolve() != reference.resolve():  # one folder may hold the other
        taken = {each.absolute() for each in references}
        offered = {each for each in offered if each.absolute() not in taken}
    by_stem, by_number = defaultdict(list), defaultdict(list)
    for each in sorted(offered):
        by_stem[each.stem].append(each)
        if sample := _SAMPLE.fullmatch(each.stem):
            by_number[int(sample[2])].append((int(sample[1]), int(sample[3]), each))

    found = {}
    for path in references:
        relative = path.relative_to(reference)
        name = relative.with_suffix("").as_posix()
        same = [candidates / relative] if candidates / relative in offered else []
        same = same or (by_stem[path.stem] if stems[path.stem] == 1 else [])
        samples = defaultdict(list)
        if not same and (number := _NUMBER.match(path.stem)):
            folder = _LEVEL.fullmatch(path.resolve().parent.name)
            for level, index, each in by_number[int(number[1])]:
                if not folder or level == int(folder[1]):
                    samples[index].append(each)
        for index, files in sorted(samples.items()) or [(0, same)]:
            found[f"{name}.sample_{index}" if len(samples) > 1 else name] = Problem(path, tuple(files))
    return found


def _sources(folder: Path) -> list[Path]:
    """In the order of their numbers, so 2 comes before 10."""
    visible = (each for each in folder.rglob("*.py") if "/." not in f"/{each.relative_to(folder).as_posix()}")
    return sorted(filter(Path.is_file, visible), key=lambda each: re.sub(r"\d+", lambda n: n[0].zfill(12), str(each)))


def _is_reference(path: Path) -> bool:
    """Two of the three names are enough, so that a broken reference is reported and not passed over."""
    try:
        text = path.read_bytes()
    except OSError:
        return False
    return sum(bool(mark.search(text)) for mark in _MARKS) >= 2
