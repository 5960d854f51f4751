"""The variables and dispatch columns of that grammar, in each release's spelling, and the check for misspelt names."""

import re
from collections.abc import Collection
from fnmatch import fnmatchcase

from ...errors import ConfigError, suggestion
from ..catalog import Catalog
from ..expansion import expand
from .cells import VARIABLE
from .counters import COUNTERS


def _spelt(meanings: dict[str, str]) -> dict[str, str]:
    return {name: meaning for names, meaning in meanings.items() for name in names.split()}


# In our own formulas, over the chip's figures.
FIGURES = _spelt(
    {
        "cu_per_gpu numCU": "compute_units",
        "max_sclk sclk": "clock_mhz",
        "max_mclk mclk": "memory_clock_mhz",
        "simd_per_cu numSIMD": "simds_per_cu",
        "wave_size waveSize": "wave_size",
        "max_waves_per_cu maxWavesPerCU numWavesPerCU": "max_waves_per_cu",
        "workgroup_max_size maxWorkgroupSize": "max_block_size",
        "se_per_gpu numSE": "shader_engines",
        "sqc_per_gpu numSQC": "scalar_caches",
        "num_xcd": "xcds",
        "total_l2_chan L2Banks": "l2_channels",
        "l2_banks": "l2_channels / xcds",
        "num_hbm_channels num_memory_channels": "memory_channels",
        "lds_banks_per_cu LDSBanks": "lds_banks",
        "pipes_per_gpu": "pipes",
        "gpu_l1 L1": "l1_size / 1024",
        "gpu_l2 L2": "l2_size / 1024",
        "hbmBandwidth hbm_bw hbmBW": "first(memory_clock_mhz / 1000 * 32 * memory_channels, peak_dram / 1e9)",
    }
)
_BUSY = "ROUND(AVG(4 * SQ_BUSY_CU_CYCLES / $GRBM_GUI_ACTIVE_PER_XCD), 0)"
# In that grammar.
DERIVED = {
    **{f"{name}_PER_XCD": f"{name} / $num_xcd" for name in ("GRBM_GUI_ACTIVE", "GRBM_COUNT", "GRBM_SPI_BUSY")},
    "kernelBusyCycles": "ROUND(AVG((End_Timestamp - Start_Timestamp) / 1000 * $max_sclk), 0)",
    "numActiveCUs": f"TO_INT(MIN({_BUSY} / $max_waves_per_cu * 8 + MIN(MOD({_BUSY}, $max_waves_per_cu), 8), $numCU))",
}
DENOMINATORS = {
    "per_wave": "SQ_WAVES",
    "per_cycle": "$GRBM_GUI_ACTIVE_PER_XCD",
    "per_second": "(End_Timestamp - Start_Timestamp) / 1e9",
    "per_kernel": "Dispatch_Unit",
}
_ROOFS = {
    "HBMBw": "dram",
    "MALLBw": "llc",
    "L2Bw": "l2",
    "L1Bw": "l1",
    "LDSBw": "shared",
    **{f"FP{bits}Flops": f"vector_fp{bits}" for bits in (64, 32, 16, 8)},
    **{f"I{bits}Ops": f"vector_int{bits}" for bits in (8, 32, 64)},
    **{f"MFMAF{bits}Flops": f"matrix_fp{bits}" for bits in (64, 32, 16, 8, 6, 4)},
    "BF16Flops": "vector_bf16",
    "MFMABF16Flops": "matrix_bf16",
    "MFMAI8Ops": "matrix_int8",
    "MFMA_FLOPs_F6F4": "matrix_fp4",
}
MEASURED_ROOFS = {f"{column}_empirical_peak": roof for column, roof in _ROOFS.items()}
NOT_KEPT = ("cur_sclk", "cur_mclk", "cpu_memory", "gpu_memory")
_VARIABLES = (*FIGURES, *DERIVED, *MEASURED_ROOFS, *NOT_KEPT, "denom")

COLUMNS = _spelt(
    {
        "Grid_Size grd": "grid_size",
        "Workgroup_Size wgr": "block_size",
        "LDS_Per_Workgroup lds": "shared_bytes",
        "Scratch_Per_Workitem scr": "scratch_bytes",
        "Arch_VGPR vgpr arch_vgpr": "registers",
        "Accum_VGPR accum_vgpr": "accum_registers",
        "SGPR sgpr": "scalar_registers",
        "Wave_Size wave_size": "wave_size",
        "Dispatch_Unit": "launches",
    }
)
STARTS, ENDS, IDS = ("Start_Timestamp", "BeginNs"), ("End_Timestamp", "EndNs"), ("Dispatch_ID", "Index")
ACCUMULATOR = "SQ_ACCUM_PREV_HIRES"
_BY_INSTANCE = ("TA_", "TD_", "TCP_", "TCC_")


def check_names(catalog: Catalog, captured: Collection[str]) -> None:
    """Raise ConfigError at the first name that is no variable, column or counter. A counter need not be collected."""
    sheets = [table.sheet for panel in catalog.panels for table in panel.tables if table.sheet]
    if not sheets:
        return
    hardware = {name for pattern in COUNTERS for name in expand(pattern)}
    summed = {f"{name}_sum" for name in hardware if name.startswith(_BY_INSTANCE)}
    valid = {*COLUMNS, *STARTS, *ENDS, *IDS, ACCUMULATOR, *hardware, *summed, *catalog.counters, *captured}
    stems = set(map(_stem, valid))
    globs = [name for name in catalog.counters if "*" in name]
    levels = [name.removesuffix("_ACCUM") for name in valid if name.endswith("_ACCUM")] + ["pmc_perf"]
    for row, sheet in [(row, each) for each in sheets for row in each.rows]:
        if row.level and row.level not in levels and _stem(row.level) not in stems:
            raise ConfigError(f"{row.where}: unknown coll_level '{row.level}'.{suggestion(row.level, levels)}")
        for name in (name for expression in sheet.expressions(row) for name in expression.names):
            if name.startswith(VARIABLE):
                if (word := name.removeprefix(VARIABLE)) not in _VARIABLES:
                    hint = suggestion(f"${word}", (f"${each}" for each in _VARIABLES))
                    raise ConfigError(f"{row.where}: unknown variable '${word}'.{hint}")
            elif _stem(name) not in stems and not any(fnmatchcase(name, glob) for glob in globs):
                hint = f" Did you mean '${name}'?" if name in _VARIABLES else suggestion(name, valid)
                remedy = " If it is a counter, list it under `counters:` in a file beside this one."
                raise ConfigError(f"{row.where}: unknown name '{name}'.{hint or remedy}")


def _stem(counter: str) -> str:
    return re.sub(r"(_sum|\[\d+\])$", "", counter).replace("TCC_EA_", "TCC_EA0_")
