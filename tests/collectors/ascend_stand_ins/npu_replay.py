"""What the stand-ins write: synthetic launches, or a copy of the capture that NPU_REPLAY names."""

import os
import shutil

COLUMNS = {
    "PipeUtilization": "aiv_mte2_ratio",
    "ArithmeticUtilization": "aiv_vector_fops",
    "Memory": "aiv_main_mem_read_bw(GB/s)",
    "MemoryL0": "aic_l0a_read_bw(GB/s)",
    "MemoryUB": "aiv_ub_read_bw_vector(GB/s)",
    "MemoryAccess": "aiv_read_main_memory_datas(KB)",
    "L2Cache": "aiv_write_cache_hit",
    "ResourceConflictRatio": "aiv_vec_bank_cflt_ratio",
}
TORCH_HEADER = "Name,Type,Accelerator Core,Start Time(us),Duration(us)"
MSPROF_HEADER = "Op Name,OP Type,Task Type,Task Start Time(us),Task Duration(us)"


def write(path, header, group, launches):
    """A launch is (device, name, size). Its counter is size / 1000, in every group."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if source := os.environ.get("NPU_REPLAY"):
        shutil.copytree(source, path.parent, dirs_exist_ok=True)
        return
    if os.environ.get("NPU_LOSES_FIRST") == group:
        launches = launches[1:]
    facts = "Device_id,Block Dim,Input Shapes,Input Data Types,aiv_time(us),aiv_total_cycles"
    rows = [
        f"{name},{name},AI_VECTOR_CORE,{1700000000000000 + 100 * at}.000\t,10.0,"
        f'{device},40,"""{size}""",FLOAT,8.0,576000,{size / 1000}'
        for at, (device, name, size) in enumerate(launches)
    ]
    path.write_text("\n".join([f"{header},{facts},{COLUMNS[group]}", *rows, ""]))
