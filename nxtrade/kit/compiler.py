"""The one wrapper around numba."""

import logging
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numba
from numba.core import event
from numba.extending import intrinsic

from nxtrade.kit.kernel_cache import KernelCache

_kernels: set[object] = set()


def jit(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Compile a kernel on first use, keep it on disk, and let it run beside other threads.

    Use it as `@jit` or with numba's options, as in `@jit(inline="always")`. The cache goes stale
    unnoticed if a kernel uses a global or a helper from another file, so pass tables as arguments.
    Spread work with `in_chunks`: numba's own `parallel=True` aborts under threads and after forks.
    """
    if function is None:
        return partial(jit, **options)
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options}
    kernel = numba.njit(**options)(function)
    with suppress(RuntimeError):  # no folder for the cache is writable
        kernel._cache = KernelCache(function)
    _kernels.add(kernel)
    return kernel


def _count_bits(typing_context: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, args: builder.ctpop(args[0])


def _add_atomically(typing_context: Any, array: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(array)(context, builder, args[0]).data
        return builder.atomic_rmw("add", builder.gep(data, [args[1]]), args[2], "monotonic")

    return numba.int64(array, numba.int64, numba.int64), emit


# Two single instructions that numba lacks, for use inside kernels.
count_bits: Any = intrinsic(_count_bits)  # (word): how many of its bits are set
add_atomically: Any = intrinsic(_add_atomically)  # (int64 array, flat index, value): thread-safe +=


class _CompileNotice(event.Listener):
    """Explains the first pause. numba sends no event for a kernel that it finds in the cache."""

    given = False

    def on_start(self, started: event.Event) -> None:
        if not self.given and started.data["dispatcher"] in _kernels:
            self.given = True
            logging.getLogger("nxtrade").warning(
                "Compiling fast routines for this machine. It takes a few seconds, once."
            )

    def on_end(self, ended: event.Event) -> None:
        pass


class _LostCtrlC(event.Listener):
    """Raises a Ctrl-C that landed in a callback from LLVM, where Python would drop it."""

    def __init__(self) -> None:
        self.outer_hooks: list[Callable[[Any], Any]] = []
        self.lost = False

    def on_start(self, started: event.Event) -> None:
        self.outer_hooks.append(sys.unraisablehook)
        sys.unraisablehook = self.catch

    def catch(self, dropped: Any) -> None:
        if dropped.exc_type is KeyboardInterrupt:
            self.lost = True
        else:
            self.outer_hooks[0](dropped)

    def on_end(self, ended: event.Event) -> None:
        sys.unraisablehook = self.outer_hooks.pop()
        if self.lost:
            self.lost = False
            raise KeyboardInterrupt


event.register("numba:compile", _CompileNotice())
event.register("numba:compile", _LostCtrlC())
