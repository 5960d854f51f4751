"""Where the time went, what limits each kernel and how much could be won."""

__version__ = "0.1.0"
