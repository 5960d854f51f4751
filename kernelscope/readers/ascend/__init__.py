"""Huawei Ascend: torch_npu, msprof and `msprof op` captures."""
