"""Text and JSON from files, with one kind of error for all that can be wrong with them."""

import codecs
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# Far beyond any measurement, and still within what an axis can span.
LARGEST = 1e100


class BadInput(Exception):
    """What is wrong with a file, without its name."""


def read_text(path: Path) -> str:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise BadInput(f"cannot be read: {error.strerror}") from error
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    # File names need not be UTF-8, and must stay apart.
    return data.decode("utf-8-sig", "surrogateescape")


@dataclass(frozen=True)
class Json:
    """A value that knows its place in the document, and names it if it is of the wrong type."""

    value: object
    place: str = ""

    @staticmethod
    def parse(text: str) -> "Json":
        try:
            return Json(json.loads(text))
        except (ValueError, RecursionError) as error:
            raise BadInput(f"is damaged JSON: {error}") from error

    def __contains__(self, key: str) -> bool:
        return isinstance(self.value, dict) and key in self.value

    def __getitem__(self, key: str) -> "Json":
        place = f"{self.place}.{key}".lstrip(".")
        if not isinstance(self.value, dict) or key not in self.value:
            raise BadInput(f"{place} is missing")
        return Json(self.value[key], place)

    def __iter__(self) -> Iterator["Json"]:
        if not isinstance(self.value, list):
            raise BadInput(f"{self.place} must be a list")
        return (Json(item, f"{self.place}[{i}]") for i, item in enumerate(self.value))

    def says(self, key: str, value: object) -> bool:
        return key in self and self[key].value == value

    def number(self) -> float:
        if not isinstance(self.value, int | float) or not 0 <= self.value < LARGEST:
            raise BadInput(f"{self.place} must be a number from 0 up")
        return float(self.value)

    def pair(self) -> tuple[float, float]:
        numbers = [item.number() for item in self]
        if len(numbers) != 2:
            raise BadInput(f"{self.place} must hold two numbers")
        return numbers[0], numbers[1]

    def text(self) -> str:
        if not isinstance(self.value, str):
            raise BadInput(f"{self.place} must be text")
        return self.value
