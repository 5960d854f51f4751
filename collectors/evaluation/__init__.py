"""Checks and scores a folder of kernels. A module in `protocols/` knows one layout of such folders."""
