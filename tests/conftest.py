import shutil

import pytest

from .support import in_corpus


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """Gives a copy of a corpus item without its `expected*` files, some of which are valid input."""
    root = tmp_path_factory.mktemp("corpus")

    def copy_of(item):
        source, copy = in_corpus(item), root / item
        if not copy.exists():
            shutil.copytree(source, copy, ignore=shutil.ignore_patterns("expected*"))
        return copy

    return copy_of
