"""The one way to compile a function. Importing this imports numba, which is slow."""

from collections.abc import Callable
from typing import Any

from numba import njit


def jit(**options: Any) -> Callable[[Callable], Any]:
    """Return numba's `njit` decorator, free of the GIL, and cached on disk where there is a folder for that."""

    def compile_lazily(function: Callable) -> Any:
        """Return the function in a form that is compiled when it is first called."""
        try:
            return njit(cache=True, nogil=True, **options)(function)
        except RuntimeError:
            # Neither the package's folder nor the user's is writable. A shared temporary folder will
            # not do, since the cache is code.
            return njit(nogil=True, **options)(function)

    return compile_lazily


compiled = jit(error_model="numpy", fastmath={"contract"})
"""For arithmetic: a division by zero gives inf, as in NumPy, and sums keep their order."""
summing = jit(error_model="numpy", fastmath={"contract", "reassoc"})
"""The same, but sums may be taken in any order, so that they are vectorised."""
