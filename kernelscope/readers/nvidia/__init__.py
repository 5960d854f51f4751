"""Readers for Nsight Compute (`ncu`) and Nsight Systems (`nsys`)."""
