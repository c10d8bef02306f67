"""What the other modules share."""

import os
import warnings
from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._stdlib import Self

Array: TypeAlias = NDArray[np.float64]
FileName: TypeAlias = str | os.PathLike[str]


class InputError(ValueError):
    """A malformed file or request. The message says where, what is wrong and how to mend it."""


class Native:
    """Owns an object of the C++ library, which the extension finds in `_native`."""

    _native: object

    def _adopt(self, made: "Native") -> None:
        self._native = made._native

    def __copy__(self) -> Self:
        return self  # It is immutable.

    def __deepcopy__(self, memo: object) -> Self:
        return self.__copy__()

    def __getstate__(self) -> object:
        raise TypeError(f"a {type(self).__name__} cannot be pickled; make it in each process, or use plan_many")


def identity() -> Array:
    return np.eye(4)


def read_only(array: Array) -> Array:
    array.flags.writeable = False
    return array


def warn_caller(messages: Iterable[str]) -> None:
    """Reports what a public function had to assume, at the line that called it."""
    for message in messages:
        warnings.warn(message, stacklevel=3)
