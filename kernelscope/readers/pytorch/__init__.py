"""Traces of the PyTorch profiler (Kineto), from CUDA, ROCm and the CPU."""
