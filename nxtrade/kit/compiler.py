"""The one wrapper around numba, and the machine instructions that numba lacks."""

import logging
import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from hashlib import sha256
from typing import Any

import numba
from llvmlite import ir
from numba.core import caching, cgutils, event, serialize
from numba.extending import intrinsic

_kernels: set[object] = set()


def jit(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Compile a kernel on first use, keep it on disk, and let it run beside other threads.

    Use it as `@jit` or with numba's options, as in `@jit(inline="always")`. The cache goes stale
    unnoticed if a kernel uses a global or a helper from another file, so pass tables as arguments.
    Spread work with `in_chunks`: numba's own `parallel=True` aborts under threads and after forks.

    Returns:
        The kernel, which releases the GIL while it runs.

    See Also:
        `in_chunks`: run a kernel on all cores.
    """
    if function is None:
        return partial(jit, **options)
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options}
    kernel = numba.njit(**options)(function)
    with suppress(RuntimeError):  # no folder for the cache is writable
        kernel._cache = _SafeCache(function)
    _kernels.add(kernel)
    return kernel


def _count_bits(typing_context: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, args: builder.ctpop(args[0])


def _add_atomically(typing_context: Any, array: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(array)(context, builder, args[0]).data
        return builder.atomic_rmw("add", builder.gep(data, [args[1]]), args[2], "monotonic")

    return numba.int64(array, numba.int64, numba.int64), emit


def _prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data = context.make_array(array)(context, builder, args[0]).data
        address = builder.bitcast(builder.gep(data, [args[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        fetch = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        flags = 0, 3, 1  # for reading, into all cache levels, as data
        builder.call(fetch, [address, *map(cgutils.int32_t, flags)])

    return numba.void(array, numba.int64), emit


# Single instructions, for use inside kernels.
prefetch: Any = intrinsic(_prefetch)  # (array, flat index): start loading it; any index is safe
count_bits: Any = intrinsic(_count_bits)  # (word): how many of its bits are set
add_atomically: Any = intrinsic(_add_atomically)  # (int64 array, flat index, value): thread-safe +=


class _CompileNotice(event.Listener):
    """Explains the first pause. numba sends no event for a kernel that it finds in the cache."""

    shown = False

    def on_start(self, started: event.Event) -> None:
        if not self.shown and started.data["dispatcher"] in _kernels:
            self.shown = True
            logging.getLogger("nxtrade").warning(
                "Compiling fast routines for this machine. It takes a few seconds, once."
            )

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())


class _SafeCache(caching.FunctionCache):
    """numba's cache on disk, except that a damaged file or a full disk only costs a compilation.

    With numba's own class, each of these makes the kernel fail.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _CheckedFiles(self._cache_file, self._impl.locator.get_source_stamp())

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):  # a full disk, or a damaged index that could not be replaced
            super().save_overload(sig, data)


class _CheckedFiles:
    """Stores machine code with a checksum of the code and of its source.

    LLVM would run damaged code. Also, numba writes its index before the code, so after a failed
    write the index points to the code of an older source.
    """

    def __init__(self, files: Any, source: Any) -> None:
        self._files, self._source = files, source

    def flush(self) -> None:
        self._files.flush()

    def save(self, key: Any, data: Any) -> None:
        code = serialize.dumps(data)
        self._files.save(key, (self._checksum(key, code), code))

    def load(self, key: Any) -> Any:
        if (saved := self._files.load(key)) is None:
            return None
        checksum, code = saved
        return pickle.loads(code) if checksum == self._checksum(key, code) else None

    def _checksum(self, key: Any, code: bytes) -> tuple[Any, ...]:
        return self._source, key, sha256(code).digest()
