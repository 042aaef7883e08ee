"""Plain decimals in one compiled pass, for texts that are long enough to repay loading numba."""

import numpy as np

from ..geometry.jit import kernel, subroutine

# A whole number and a power of ten that are both exact give a correctly rounded quotient.
_POWERS, _MOST = np.array([float(10**power) for power in range(23)]), 2**53
_ZERO, _POINT, _MINUS, _PLUS, _E, _SPACE, _NEWLINE, _RETURN = b"0.-+e \n\r"


def scan_numbers(text: bytes) -> tuple[np.ndarray, np.ndarray] | None:
    """The numbers, and how many each line has. None if some word is not a short decimal."""
    values, counts = np.empty(len(text) // 2 + 1), np.empty(len(text) + 1, np.int64)
    lines = _scan(np.frombuffer(text + b"\n", np.uint8), values, counts)
    return (values[: counts[:lines].sum()].copy(), counts[:lines].copy()) if lines else None


@kernel
def _scan(text: np.ndarray, values: np.ndarray, counts: np.ndarray) -> int:
    at = lines = found = earlier = 0
    while at < len(text):
        if text[at] <= _SPACE:
            if text[at] == _NEWLINE or text[at] == _RETURN:
                counts[lines], earlier = found - earlier, found
                lines += 1
            at += 1
            continue
        sign, start = _sign(text, at)
        whole, at = _digits(text, start, 0)
        digits, power = at - start, 0
        if text[at] == _POINT:
            whole, end = _digits(text, at + 1, whole)
            digits, power, at = digits + end - at - 1, at + 1 - end, end
        if digits and text[at] | 32 == _E:
            way, start = _sign(text, at + 1)
            exponent, at = _digits(text, start, 0)
            digits, power = at - start, power + way * exponent
        if not digits or text[at] > _SPACE or whole >= _MOST or abs(power) >= len(_POWERS):
            return 0
        size = whole / _POWERS[-power] if power < 0 else whole * _POWERS[power]
        values[found] = np.copysign(size, sign)
        found += 1
    return lines


@subroutine
def _sign(text: np.ndarray, at: int) -> tuple[int, int]:
    return -1 if text[at] == _MINUS else 1, at + (text[at] == _MINUS or text[at] == _PLUS)


@subroutine
def _digits(text: np.ndarray, at: int, number: int) -> tuple[int, int]:
    """`number` with the digits from `at` written after it, and where they end."""
    while _ZERO <= text[np.uint64(at)] <= _ZERO + 9:
        number = min(10 * number + text[np.uint64(at)] - _ZERO, _MOST)
        at += 1
    return number, at
