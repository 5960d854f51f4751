"""Turns what a reader has parsed into the columns of a run."""

from collections.abc import Mapping

import numpy as np

from ..model import Columns, Floats, Ints, Labels


def id_labels(ids: Ints | Floats) -> Labels:
    """Numeric ids as text. A negative one, or NaN, is unknown."""
    distinct, codes = np.unique(np.where(ids >= 0, ids, -1), return_inverse=True)
    return Labels(codes, tuple("" if each < 0 else str(int(each)) for each in distinct.tolist()))


def known_columns(columns: Mapping[str, Floats]) -> Columns:
    """Without those of which nothing is known."""
    return Columns({name: values for name, values in columns.items() if not np.isnan(values).all()})
