"""The formula in a cell: that grammar's functions and `$variables`, on top of our own walker."""

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, reduce
from typing import Any

import numpy as np

from ...errors import ConfigError
from ...formula import Formula, Function, Lookup, Missing, parse, tree_of
from ...model import Floats

VARIABLE = "var."  # what `$` becomes, so that a variable parses as a name
_STRING_OR_SIGN = re.compile(r"""("[^"]*"|'[^']*')|\$""")


def over_dispatches(statistic: Callable[..., Any], fewest: int = 1) -> Callable[..., float]:
    """Unknown values are skipped."""

    def operation(values: Floats | float, *more: Any) -> float:
        column = np.atleast_1d(values)
        known = column[~np.isnan(column)]
        return float(statistic(known, *more)) if len(known) >= fewest else np.nan

    return operation


def _extreme(pairwise: np.ufunc) -> Callable[..., Any]:
    alone = over_dispatches(pairwise.reduce)
    return lambda *values: alone(*values) if len(values) == 1 else reduce(pairwise, values)


def _quantile(values: Floats, share: Any) -> Any:
    return np.quantile(values, share) if np.ndim(share) == 0 and 0 <= share <= 1 else np.nan


def _round(values: Any, digits: Any = 0) -> Any:
    scale = np.power(10.0, np.trunc(digits))
    return np.round(values * scale) / scale


_FUNCTIONS = (
    Function("AVG", 1, 1, over_dispatches(np.mean)),
    Function("MEDIAN", 1, 1, over_dispatches(np.median)),
    Function("STD", 1, 1, over_dispatches(lambda values: values.std(ddof=1), fewest=2)),
    Function("SUM", 1, 1, over_dispatches(np.sum)),
    Function("QUANTILE", 2, 2, over_dispatches(_quantile)),
    Function("MIN", 1, None, _extreme(np.minimum)),
    Function("MAX", 1, None, _extreme(np.maximum)),
    Function("ROUND", 1, 2, _round),
    Function("TO_INT", 1, 1, np.trunc),
    Function("MOD", 2, 2, np.mod),
    Function("NOISE_CLAMP", 2, 2, lambda difference, reference: np.maximum(difference, 0)),
)
_mean = over_dispatches(np.mean)


@dataclass(frozen=True)
class Expression:
    """One formula, or the formulas and strings that CONCAT joins."""

    pieces: tuple[Formula | str, ...]

    @property
    def names(self) -> list[str]:
        return [name for piece in self.pieces if isinstance(piece, Formula) for name in piece.names]

    def evaluate(self, lookup: Lookup) -> float | str | Missing:
        """A formula that leaves a value for each dispatch gives their mean."""
        values = [piece if isinstance(piece, str) else _one_number(piece, lookup) for piece in self.pieces]
        if len(values) == 1:
            return values[0]
        return Missing.among(values) or "".join(each if isinstance(each, str) else f"{each:.12g}" for each in values)


def _one_number(formula: Formula, lookup: Lookup) -> float | Missing:
    value = formula.evaluate(lookup)
    if isinstance(value, Missing):
        return value
    with np.errstate(all="ignore"):
        number = _mean(value)
    return number if np.isfinite(number) else Missing.because("its formula has no answer for these launches")


def formula_of(text: str) -> Formula:
    return parse(_named(text), _FUNCTIONS)


@lru_cache(maxsize=16384)
def expression_of(text: str) -> Expression:
    """Raises ConfigError for anything but arithmetic."""
    try:
        pieces = _pieces(_named(text))
        return Expression(tuple(pieces))
    except ConfigError as error:
        raise ConfigError(str(error).replace(VARIABLE, "$")) from error


def _named(text: str) -> str:
    return _STRING_OR_SIGN.sub(lambda match: match[1] or VARIABLE, " ".join(text.split()))


def _pieces(text: str) -> list[Formula | str]:
    if re.search(r"CONCAT|[&|]|= *None", text):
        try:
            return _joined(_Conditions().visit(tree_of(text)))
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            pass  # `parse` says what is wrong
    return [parse(text, _FUNCTIONS)]


def _joined(node: ast.expr, within: bool = False) -> list[Formula | str]:
    match node:
        case ast.Call(ast.Name("CONCAT"), [left, right], []):
            return [*_joined(left, True), *_joined(right, True)]
        case ast.Constant(value=str(text)) if within:
            return [text]
    if any(isinstance(each, ast.Name) and each.id == "CONCAT" for each in ast.walk(node)):
        raise ConfigError("CONCAT() takes two arguments and gives text, which only CONCAT() can take further.")
    return [parse(ast.unparse(node), _FUNCTIONS)]


class _Conditions(ast.NodeTransformer):
    """Conditions on columns are joined with `&` and `|` in that grammar, and `x != None` asks whether x is known."""

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        match node:
            case ast.Compare(left, [ast.Eq() | ast.NotEq() as test], [ast.Constant(value=None)]):
                return ast.Compare(ast.Call(ast.Name("known"), [left], []), [test], [ast.Constant(0)])
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        sides = [node.left, node.right]
        if isinstance(node.op, ast.BitAnd | ast.BitOr) and all(isinstance(s, ast.Compare | ast.BoolOp) for s in sides):
            return ast.BoolOp(ast.And() if isinstance(node.op, ast.BitAnd) else ast.Or(), sides)
        return node
