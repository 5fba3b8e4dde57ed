"""Results that are reused across origins, repeats and models within one process.

Keys describe the whole input, so a hit returns what a fresh call would.
"""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any, ClassVar, TypeVar

T = TypeVar("T")


class Memo:
    _all: ClassVar[list[Any]] = []

    def __init__(self, size: int) -> None:
        # A list for each of the keys that were used last, which is empty until its result is put in.
        self._slot_of: Callable[[Hashable], list] = lru_cache(size)(lambda key: [])
        Memo._all.append(self._slot_of)

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Return the result that is kept under this key, after computing it if there is none."""
        if not (slot := self._slot_of(key)):
            slot.append(compute())
        return slot[0]

    @classmethod
    def forget_all(cls) -> None:
        """Empty every memo of this process."""
        for slots in cls._all:
            slots.cache_clear()
