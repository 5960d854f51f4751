"""Says what a file is that no reader takes, where it is one that people mistake for a capture."""

import re

from .text import InputFile

_SIGNS = {
    rb"\APK\x03\x04|\A(?s:.{257})ustar": "is an archive. Unpack it, and name the folder.",
    rb'"Type","Time\(%\)"|==\d+== (?:NVPROF is profiling|Profiling result)': "is the output of nvprof, which is not "
    "read. Profile with nsys for times, or with ncu for counters.",
    rb"\ASQLite(?s:.*)compute_workload": "is a database of rocprofiler-compute's results, which has no counters. "
    "Name the workload folder that it was made from.",
    rb"\A[^\n]{0,40}TotalDurationNs": "sums up API calls or copies, not kernels. Name its folder, or the kernels' "
    "statistics or trace.",
    rb'\A\s*\{\s*"rocprofiler-sdk-tool"': "is rocprofv3's JSON, which is not read. Repeat with --output-format csv.",
    rb'"pid": ?"CPU functions"': "is a trace of PyTorch's legacy profiler, which has no kernels. Use torch.profiler.",
    rb'\A\s*\[\s*\{[^\n]{0,400}"ph": ?"': "is a timeline for a viewer, not a PyTorch profiler trace. If Ascend's "
    "profiler wrote it, name the folder that also has kernel_details.csv or op_summary.",
    rb"Total Time \(ns\)|Executing '\w+' stats report": "holds reports of nsys stats, but none of kernels. Export "
    "one with nsys stats --report cuda_gpu_trace --format csv, and check that a kernel ran.",
}


def why_unread(file: InputFile) -> str | None:
    return next((cause for sign, cause in _SIGNS.items() if re.search(sign, file.head)), None)
