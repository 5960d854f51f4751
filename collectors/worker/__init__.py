"""The code that runs beside torch.

It imports only the standard library and torch, and keeps to Python 3.9, so that a vendor's own environment can run it.
"""
