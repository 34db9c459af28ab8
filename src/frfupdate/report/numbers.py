"""Numbers as a reader wants them: no more digits than mean something, and never "nan"."""

import math

MISSING = "–"
_WRITTEN_OUT = range(-4, 6)  # the orders of magnitude that need no power of ten
_FEWEST_DIGITS = 2
_MOST_DIGITS = 7
_ROUND_STEPS = (1, 2, 5, 10)
_ROUNDING = 1e-9  # of a step


def figure(value: float, digits: int = 4) -> str:
    """The value to so many significant digits, in engineering notation if it is very large or small."""
    if math.isnan(value):
        return MISSING
    if math.isinf(value) or value == 0:
        return _minus(f"{value + 0.0:g}".replace("inf", "∞"))
    magnitude = int(f"{value:.{digits - 1}e}".partition("e")[2])
    power = 0 if magnitude in _WRITTEN_OUT else 3 * (magnitude // 3)
    decimals = max(digits - 1 - magnitude + power, 0)
    text = f"{value / 10.0**power:.{decimals}f}"
    return _minus(text) + (f"e{power}" if power else "")


def plain(value: float) -> str:
    """A number that the user typed, without trailing zeros."""
    mantissa, mark, power = figure(value, 6).partition("e")
    if "." in mantissa:
        mantissa = mantissa.rstrip("0").rstrip(".")
    return mantissa + mark + power


def within(value: float, width: float) -> str:
    """The value, down to the second digit of its interval's width."""
    if value == 0 or not (math.isfinite(value) and 0 < width < math.inf):
        return figure(value)
    last = math.floor(math.log10(width)) - 1  # the power of ten of the last digit
    digits = math.floor(math.log10(abs(round(value, -last) or value))) - last + 1
    return figure(value, min(max(digits, _FEWEST_DIGITS), _MOST_DIGITS))


def with_interval(value: float, low: float, high: float) -> tuple[str, str]:
    """The value, and its interval as "low to high", both down to the second digit of its width."""
    return within(value, high - low), f"{within(low, high - low)} to {within(high, high - low)}"


def fixed(value: float, decimals: int = 2) -> str:
    """The value to so many decimals."""
    return _minus(f"{value:z.{decimals}f}") if math.isfinite(value) else MISSING


def change(value: float, reference: float, relative: bool = True) -> str:
    """The change from the reference in per cent, or as a difference where a ratio would mean nothing."""
    if not math.isfinite(value - reference):
        return MISSING
    if not relative or reference == 0:
        sign = "+" if value > reference else ""
        return sign + figure(value - reference, 2)
    percent = 100 * (value - reference) / abs(reference)
    if abs(percent) < 1:
        decimals = 2
    elif abs(percent) < 100:
        decimals = 1
    else:
        decimals = 0
    return _minus(f"{percent:+z.{decimals}f}\N{NO-BREAK SPACE}%")


def per_cent(share: float) -> str:
    """A share in whole per cent."""
    return f"{fixed(100 * share, 0)}\N{NO-BREAK SPACE}%" if math.isfinite(share) else MISSING


def ticks(low: float, high: float, most: int = 6) -> list[float]:
    """Round values between the two, which divide their distance into at most so many steps."""
    least = (high - low) / most
    decade = 10.0 ** math.floor(math.log10(least))
    step = next(decade * factor for factor in _ROUND_STEPS if decade * factor >= least * (1 - _ROUNDING))
    first = math.ceil(low / step - _ROUNDING)
    last = math.floor(high / step + _ROUNDING)
    return [step * count for count in range(first, last + 1)]


def _minus(text: str) -> str:
    return "−" + text[1:] if text.startswith("-") else text
