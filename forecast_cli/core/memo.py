"""Results that are reused across origins, repeats and models within one process.

Keys describe the whole input, so a hit returns what a fresh call would.
"""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, ClassVar, TypeVar

T = TypeVar("T")


class Memo:
    _all: ClassVar[list["Memo"]] = []

    def __init__(self, size: int) -> None:
        self._size = size
        self._kept: OrderedDict[Hashable, Any] = OrderedDict()
        self._lock = threading.Lock()
        Memo._all.append(self)

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        with self._lock:
            if key in self._kept:
                self._kept.move_to_end(key)
                return self._kept[key]
        value = compute()
        with self._lock:
            self._kept[key] = value
            if len(self._kept) > self._size:
                self._kept.popitem(last=False)
        return value

    @classmethod
    def forget_all(cls) -> None:
        for memo in cls._all:
            memo._kept.clear()
