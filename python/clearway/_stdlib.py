"""What the standard library has only from Python 3.11 on."""

import enum
import sys

__all__ = ["Self", "StrEnum", "Unpack"]

if sys.version_info >= (3, 11):
    from enum import StrEnum
    from typing import Self, Unpack
else:
    from typing_extensions import Self, Unpack

    class StrEnum(str, enum.Enum):
        """Members are strings, and print as their values. `auto()` gives the name in lower case."""

        @staticmethod
        def _generate_next_value_(name: str, start: int, count: int, last_values: list[str]) -> str:
            return name.lower()

        def __str__(self) -> str:
            return str.__str__(self)
