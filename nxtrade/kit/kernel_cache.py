"""numba's cache on disk, made safe: if it is damaged or full, the kernel is compiled again."""

import pickle
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from typing import Any

from numba.core import caching, serialize


class KernelCache(caching.FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _Sealed(self._cache_file, self._impl.locator.get_source_stamp())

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


class _Sealed:
    """Keeps machine code with its digest and with what it was compiled from.

    LLVM would run damaged code. And numba writes its index first, so that after a failed write
    the index points to the code of an older source.
    """

    def __init__(self, files: Any, source: Any) -> None:
        self._files, self._source = files, source

    def flush(self) -> None:
        self._files.flush()

    def save(self, key: Any, data: Any) -> None:
        code = serialize.dumps(data)
        self._files.save(key, (self._seal(key, code), code))

    def load(self, key: Any) -> Any:
        if (saved := self._files.load(key)) is None:
            return None
        seal, code = saved
        return pickle.loads(code) if seal == self._seal(key, code) else None

    def _seal(self, key: Any, code: bytes) -> tuple[Any, ...]:
        return self._source, key, sha256(code).digest()
