import numpy as np
import pytest

from kernelscope.errors import ConfigError
from kernelscope.formula import Missing, parse

NAN = np.nan
VALUES = {"a": np.array([1.0, 2, NAN]), "b": np.array([2.0, 0, 4]), "x.y.z": 7.0, "T[3]": 5.0}


def evaluate(text):
    return parse(text).evaluate(lambda name: VALUES.get(name, Missing(counters=(name,))))


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("a + 2 * b", [5, 2, NAN]),
        ("a / b", [0.5, NAN, NAN]),
        ("-b ** 2 % 3", [2, 0, 2]),
        ("max(a, b, 1.5)", [2, 2, NAN]),
        ("first(gone, a, b)", [1, 2, 4]),
        ("known(a) + known(gone)", [1, 1, 0]),
        ("a if b > 0 else 9", [1, 9, NAN]),
        ("a if b > 0 else gone", [1, NAN, NAN]),
        ("0 < b < 3", [1, 0, 0]),
        ("a > 1 or b > 3", [0, 1, 1]),
        ("gone > 1 or b > 3", [NAN, NAN, 1]),
        ("a > 1 and b > 3", [0, 0, NAN]),
        ("not b", [0, 1, 0]),
        ("x.y.z + T[3]", 12),
        ("9 ** 9 ** 9", NAN),
    ],
)
def test_arithmetic(text, answer):
    np.testing.assert_array_equal(evaluate(text), answer)


def test_a_missing_result_names_all_that_it_lacks():
    assert str(evaluate("a * p + q / p")) == "not collected: p, q"


@pytest.mark.parametrize(
    "text",
    [
        "__import__('os').getcwd()",
        "open('x')",
        "a.__class__",
        "(lambda: 1)()",
        "[a for a in b]",
        "'text'",
        "a[b]",
        "(a := 1)",
        "a << 2",
        "max(a, key=b)",
        "max(*a)",
        "a +",
        "",
        "abs(a, b)",
        "(" * 500 + "1" + ")" * 500,
        "1" + "+1" * 9000,
        "1" + "0" * 400,
    ],
    ids=lambda text: text[:24],
)
def test_anything_but_arithmetic_is_refused(text):
    with pytest.raises(ConfigError):
        parse(text)
