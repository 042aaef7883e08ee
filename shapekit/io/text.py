"""Rows of numbers of any length, parsed without a Python loop over the numbers."""

import codecs
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import ShapekitError

BLOCK = 2**20  # bytes at a time


def read_ascii(path: Path) -> bytes:
    return path.read_bytes().removeprefix(codecs.BOM_UTF8)


def read_start(path: Path) -> bytes:
    """Enough for a header, so that a file can be refused without reading it all."""
    with path.open("rb") as file:
        return file.read(BLOCK).removeprefix(codecs.BOM_UTF8)


def without_comments(text: bytes) -> bytes:
    return re.sub(rb"#[^\r\n]*", b"", text)


def check_line_count(path: Path, promised: int, what: str) -> None:
    """Refuse a file that has too few lines, in constant memory."""
    found = 1
    with path.open("rb") as file:
        while found < promised and (block := file.read(BLOCK)):
            found += block.count(b"\n") or block.count(b"\r")
    if found < promised:
        raise cut_short(promised, what)


def overlong() -> ShapekitError:
    return ShapekitError("it holds more than its header counts; save or copy it again")


def cut_short(promised: int, what: str) -> ShapekitError:
    return ShapekitError(f"it ends before its {promised} {what} do; save or copy it again")


def runs(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The ranges from each start, of each size, laid end to end."""
    return np.arange(sizes.sum()) + np.repeat(starts - np.cumsum(sizes) + sizes, sizes)


def format_lines(
    numbers: np.ndarray, sizes: np.ndarray | int, prefix: bytes = b"", between: bytes = b" "
) -> bytes:
    """Lines of these many numbers, each with every digit that it needs. Infinity becomes NaN.

    The characters in `between` take turns to part them.
    """
    import orjson  # it prints arrays five times as fast as Python does

    if not numbers.size:
        return b""
    listed = orjson.dumps(np.ascontiguousarray(numbers).ravel(), option=orjson.OPT_SERIALIZE_NUMPY)
    characters = np.frombuffer(bytearray(listed), np.uint8)[1:-1]
    commas = np.flatnonzero(characters == ord(","))
    for turn, character in enumerate(between):
        characters[commas[turn :: len(between)]] = character
    ends = np.arange(0, numbers.size, sizes) if isinstance(sizes, int) else np.cumsum(sizes)
    characters[commas[ends[(ends > 0) & (ends < numbers.size)] - 1]] = ord("\n")
    text = characters.tobytes().replace(b"null", b"nan")
    return prefix + (text.replace(b"\n", b"\n" + prefix) if prefix else text) + b"\n"


class Rows(NamedTuple):
    """Row i is the `sizes[i]` values from `starts[i]`."""

    values: np.ndarray
    starts: np.ndarray
    sizes: np.ndarray

    @classmethod
    def parse(cls, text: bytes) -> "Rows":
        """A row for each line that is not blank."""
        blocks = [_parse_block(block, len(text) > BLOCK) for block in _blocks(text)]
        values = np.concatenate([numbers for numbers, _ in blocks])
        sizes = np.concatenate([counts[counts > 0] for _, counts in blocks])
        return cls(values, np.cumsum(sizes) - sizes, sizes)

    def section(self, first: int, count: int, what: str) -> "Rows":
        if first + count > len(self.starts):
            raise cut_short(count, what)
        rows = slice(first, first + count)
        return Rows(self.values, self.starts[rows], self.sizes[rows])

    def take(self, skip: np.ndarray | int, counts: np.ndarray | int, what: str) -> np.ndarray:
        """From each row, `counts` values after the first `skip`, laid end to end."""
        wrong = ~((counts >= 0) & (skip + counts <= self.sizes) & (counts == np.round(counts)))
        if wrong.any():
            raise ShapekitError(
                f"row {wrong.argmax() + 1} of its {what} has too few numbers; "
                "the file is damaged or cut short, so save or copy it again"
            )
        counts = np.broadcast_to(counts, self.sizes.shape).astype(np.int64)
        return self.values[runs(self.starts + skip, counts)]

    def columns(self, first: int, count: int, what: str) -> np.ndarray:
        return self.take(first, count, what).reshape(-1, count)


def word_counts(text: bytes) -> np.ndarray:
    """For each line."""
    characters = np.frombuffer(b"\n" + text, np.uint8)
    blank = characters <= ord(" ")
    words = np.flatnonzero(blank[:-1] > blank[1:])
    breaks = np.flatnonzero((characters == ord("\n")) | (characters == ord("\r")))
    return np.diff(np.searchsorted(words, breaks), append=len(words))


def _blocks(text: bytes) -> Iterator[bytes]:
    """Whole lines, few enough to stay in the processor's cache."""
    start = 0
    while (end := text.find(b"\n", start + BLOCK)) >= 0:
        yield text[start:end]
        start = end
    # Faces come last, and whole numbers on their own parse several times faster.
    if (end := text.find(b"\n", max(text.rfind(b"."), start))) > start:
        yield text[start:end]
        start = end
    yield text[start:]


def _parse_block(text: bytes, is_long: bool) -> tuple[np.ndarray, np.ndarray]:
    """The numbers, and how many each line has."""
    if is_long:
        from .scanning import scan_numbers

        if scanned := scan_numbers(text):
            return scanned
    counts = word_counts(text)
    return _parse_numbers(text, counts.sum()), counts


def _parse_numbers(text: bytes, count: int) -> np.ndarray:
    if count == 0:
        return np.empty(0)
    is_whole = not text.translate(None, b"0123456789 \t\r\n")  # these parse several times faster
    with suppress(ValueError), warnings.catch_warnings(action="ignore"):
        values = np.fromstring(text, np.int64 if is_whole else float, sep=" ").astype(float)
        if len(values) == count and not (is_whole and values.max() > 2**62):
            return values
    return np.array([_parse_number(word) for word in re.findall(rb"[^\0- ]+", text)])


def _parse_number(word: bytes) -> float:
    try:
        return float(word.replace(b",", b"."))  # exporters follow the locale's decimal comma
    except ValueError:
        shown = word[:20].decode(errors="replace")
        raise ShapekitError(f"{shown!r} stands where a number should; export it again") from None
