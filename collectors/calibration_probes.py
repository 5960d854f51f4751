"""The kernels that calibrate a device, and which of their timings make a sound roof."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import median

from kernelscope.chips import LEVELS, Chip

from . import operators, roofs
from .operators import Benchmark
from .roofs import Measured

LAUNCH = "launch"
_DTYPES = {
    "fp32": "float32",
    "fp64": "float64",
    "tf32": "float32",
    "fp16": "float16",
    "bf16": "bfloat16",
    "fp8": "float8_e4m3fn",
    "int8": "int8",
}
_FNUZ_ARCHS = ("gfx940", "gfx941", "gfx942")  # whose fp8 is another encoding
_PILOT_SIZE, _SLOWEST_NATIVE = 192, 5e9  # operations a second
_LAUNCHES_PER_CALL = 10  # a cache probe lasts at least as long as this many launches
_CLEARLY_FASTER = 1.2
_EMULATED = 0.5  # of the fp32 rate


@dataclass(frozen=True)
class Probe:
    roof: str
    benchmark: Benchmark


def plan(chip: Chip, ring_bytes: int, *, quick: bool) -> tuple[list[Probe], list[str]]:
    """The probes, and a note for each roof that gets none."""
    probes = [Probe(LAUNCH, roofs.LAUNCH_PROBE), *(Probe("dram", each) for each in roofs.streams(ring_bytes))]
    notes = []
    for level in ("llc", "l2"):
        probes += [Probe(level, each) for each in _cache_streams(level, chip.figures)]
    for precision in _DTYPES:
        if pipe := pipe_of(precision, chip):
            probes += [Probe(pipe, each) for each in _products(precision, chip, quick=quick)]
        else:
            notes.append(f"{precision} is left out: no pipe of this device is known to multiply such matrices.")
    return probes, notes


def pipe_of(precision: str, chip: Chip) -> str | None:
    """The pipe that runs a matrix product of this precision."""
    if f"rate_matrix_{precision}" in chip.figures or f"matrix_{precision}" in chip.peaks:
        return f"matrix_{precision}"
    if chip.vendor == "cpu":
        return None if precision in ("tf32", "fp8") else f"vector_{precision}"
    if chip.vendor == "nvidia" and precision == "fp32":
        return "vector_fp32"
    if not any(name.startswith(("rate_matrix_", "rate_vector_")) for name in chip.figures):
        # Whether an unknown architecture gives wide types to its matrix units cannot be told from outside.
        is_old = chip.vendor == "nvidia" and int((chip.arch or "sm_0")[3:]) < 80
        is_old = is_old or (chip.arch or "").startswith(("gfx8", "gfx90", "gfx10"))
        return None if is_old or precision in ("fp32", "fp64") else f"matrix_{precision}"
    # Ascend multiplies matrices on its cube units alone, and casts what those cannot take.
    has_vector = chip.vendor != "ascend" and f"rate_vector_{precision}" in chip.figures
    return f"vector_{precision}" if has_vector else None


def _products(precision: str, chip: Chip, *, quick: bool) -> Iterator[Benchmark]:
    dtype = _DTYPES[precision] + ("uz" if precision == "fp8" and chip.arch in _FNUZ_ARCHS else "")
    is_wide = precision in ("fp32", "fp64")
    if chip.vendor != "cpu":
        sizes = [4096] if quick or precision == "fp64" else [4096, 8192]
    elif chip.figures.get("compute_units", 1) >= 8:
        sizes = [1536] if quick else [512, 1536, 4096 if is_wide else 2048]
    else:
        sizes = [640] if quick else [512, 1024 if precision == "fp64" else 1536]
    for size in sizes:
        product = operators.square_matmul(size, dtype, tf32=precision == "tf32")
        if chip.vendor == "cpu" and not is_wide:
            pilot = operators.square_matmul(_PILOT_SIZE, dtype).job
            limit_s = 2 * _PILOT_SIZE**3 / _SLOWEST_NATIVE
            product = replace(product, job=replace(product.job, pilot=pilot, pilot_limit_s=limit_s))
        yield product


def _cache_streams(level: str, figures: Mapping[str, float]) -> Iterator[Benchmark]:
    """Working sets that fit the cache with room to spare, and are too large for the one before it."""
    inner = figures.get("l2_size", 0) if level == "llc" else 0
    for share in (4, 2):
        size = int(figures.get(f"{level}_size", 0)) // share
        if size > 2 * inner:
            # Each call writes, so a write-through L1 cannot serve it alone.
            yield from map(operators.warm, (operators.negate(size // 4), operators.copy(size // 8)))


def launch_ns(probes: Sequence[Probe], measured: Sequence[Measured]) -> float | None:
    durations = [
        ns for probe, each in zip(probes, measured, strict=True) if probe.roof == LAUNCH for ns in each.timing.durations
    ]
    return median(durations) if durations else None


def judge(probes: Sequence[Probe], measured: Sequence[Measured], ring_bytes: int) -> tuple[dict[str, float], list[str]]:
    """The sound roofs, and a note for each of the others."""
    groups: dict[str, list[Measured]] = {}
    for probe, each in zip(probes, measured, strict=True):
        if probe.roof != LAUNCH:
            groups.setdefault(probe.roof, []).append(each)
    shortest_ns = _LAUNCHES_PER_CALL * (launch_ns(probes, measured) or float("inf"))
    found: dict[str, float] = {}
    notes = []
    for key, group in groups.items():
        ran = [each for each in group if any(each.timing.durations)]
        if key == "dram":
            rate = roofs.best_roofs(ran, ring_bytes).get(key)
        elif key in LEVELS:
            rate = _best([each for each in ran if roofs.fastest(each.timing) >= shortest_ns], is_compute=False)
        else:
            rate = _best(ran, is_compute=True)
        if not ran:
            flaw = (group[0].timing.failure or "the clock did not advance")[:160].rstrip(".")
        else:
            flaw = _flaw(key, rate, found) if rate else "data that fits is moved so soon that the launch would dominate"
        if rate and not flaw:
            found[key] = rate
        else:
            notes.append(f"{key} is left out: {flaw}.")
    return found, notes


def was_disturbed(probes: Sequence[Probe], measured: Sequence[Measured], rates: Mapping[str, float]) -> bool:
    """Whether other work seems to have shared the device. No vector unit is faster in fp64 than in fp32."""
    kept = [each.timing for probe, each in zip(probes, measured, strict=True) if probe.roof in rates]
    is_inverted = rates.get("vector_fp64", 0) > _CLEARLY_FASTER * rates.get("vector_fp32", float("inf"))
    return is_inverted or 3 * sum(map(roofs.is_unsteady, kept)) > len(kept)


def _best(group: Sequence[Measured], *, is_compute: bool) -> float | None:
    works = [(each.benchmark.work, roofs.fastest(each.timing)) for each in group]
    return max((((work.flops if is_compute else work.bytes) or 0) / ns * 1e9 for work, ns in works), default=None)


def _flaw(key: str, rate: float, earlier: Mapping[str, float]) -> str:
    if key in LEVELS:
        outer = max((earlier[level] for level in LEVELS if level in earlier), default=0)
        is_slow = rate < _CLEARLY_FASTER * outer
        return "it was hardly faster than the level beyond, so the data may not have stayed in it" if is_slow else ""
    fp32 = earlier.get("matrix_fp32") or earlier.get("vector_fp32", 0)
    if key.endswith("tf32") and rate < _CLEARLY_FASTER * fp32:
        return "it was no faster than fp32, so this torch seems not to use it"
    if not key.endswith("fp64") and rate < _EMULATED * fp32:
        return f"it ran at {rate / fp32:.0%} of the fp32 rate, so it seems to be emulated"
    return ""
