"""Makes a user's random inputs repeatable."""

import random
import sys


def seed_all(seed: int) -> None:
    """Only the libraries that are loaded already."""
    random.seed(seed)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(seed % 2**32)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)
