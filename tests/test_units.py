import pytest

from kernelscope.units import Notation


@pytest.mark.parametrize(
    ("value", "unit", "text"),
    [
        (11_318_448, "ns", "11.3 ms"),
        (999_700, "ns", "1.00 ms"),
        (12, "ns", "12 ns"),
        (1.8e12, "B/s", "1.80 TB/s"),
        (32 * 2**20, "bytes", "32 MiB"),
        (1500, "FLOP/B", "1,500 FLOP/B"),
        (2.5e6, "cycles/launch", "2.50 M cycles/launch"),
        (56.4, "%", "56%"),
        (3.14, "%", "3.1%"),
        (0.001, "%", "<0.1%"),
        (0, "%", "0%"),
        (None, "ns", "–"),
        (float("inf"), "", "–"),
    ],
)
def test_scaled_for_reading(value, unit, text):
    assert Notation().text(value, unit) == text


def test_a_fixed_time_unit_and_decimals():
    assert Notation("us", 2).text(11_318_448, "ns") == "11,318.45 us"
