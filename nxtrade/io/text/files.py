"""From a path to bytes or text: unpacking, limits on size, and the encoding."""

import bz2
import codecs
import gzip
import lzma
import math
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import IO, Any, TypeAlias

import charset_normalizer

from nxtrade.errors import InputError, LimitError, NxtradeError
from nxtrade.io.text.asking import ask, option

FilePath: TypeAlias = str | PathLike[str]

MOST_IN_MEMORY = 2**30  # bytes of a file that is read whole
MOST_ON_DISK = 32 * 2**30  # bytes of a flow table, which is streamed
MOST_SWELLING = 200  # real tables unpack to under 50 times their size
SMALL = 2**25  # up to this size, a file may swell as it likes
CHUNK = 2**20

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # left to choose among all, the library garbles accents
_UTF_8 = "utf_8_sig"  # with or without a byte-order mark
_NOT_WESTERN = rb"[\x80-\x9f\xa1-\xff]{4,20}"  # no Western word has four accents in a row
PACKERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"\xfd7zXZ": lzma.open}
PACKERS |= {b"BZh%d1AY" % level: bz2.open for level in range(1, 10)}
_DAMAGE = OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile


def read_bytes(path: FilePath) -> bytes:
    """A file's content, unpacked if it is gzipped. A cut-off or oversized file is an error.

    Returns:
        The bytes, which are at most 1 GB. Files packed with bzip2 or xz are unpacked too.

    See Also:
        read_text, read_table
    """
    with read_stream(path) as stream:
        return b"".join(chunks(stream, path, existing(path).stat().st_size, MOST_IN_MEMORY))


@contextmanager
def read_stream(path: FilePath) -> Iterator[IO[bytes]]:
    """A file of any size, unpacked as it is read, with the errors of `read_bytes`."""
    with reading(path), opened(existing(path)) as stream:
        yield stream


def read_text(path: FilePath, encoding: str | None = None) -> str:
    """The content of a text file, by default in UTF-8, UTF-16 or Windows' Western encoding.

    Args:
        path: The file, which may be packed as for `read_bytes`.
        encoding: Any other encoding, such as "cp1251".

    Returns:
        The text, without a byte-order mark.

    See Also:
        read_bytes, read_table
    """
    content = read_bytes(path)
    encoding = encoding_of(content, path, encoding)
    with reading(path, f"text in {encoding}"):
        return content.decode(encoding)


def encoding_of(content: bytes, name: object, given: str | None = None) -> str:
    """The codec that reads the content: the user's, if one is `given`."""
    if given is not None:
        try:
            "a".encode(given)
        except (LookupError, TypeError, UnicodeError):
            raise InputError(f"There is no encoding {given!r}. Try one such as cp1251.") from None
        return _UTF_8 if codecs.lookup(given).name == "utf-8" else given
    matches = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=math.inf)
    # Its best guess would turn the β of a short UTF-8 file into Î².
    found = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if found is None or "\0" in str(found):
        raise InputError(
            f"{name} is not text in UTF-8, UTF-16 or cp1252. Save it as UTF-8, or name its "
            f"encoding, as in {option(encoding='shift_jis')}."
        )
    if found.encoding == "cp1252" and (word := re.search(_NOT_WESTERN, content)):
        raise ask(
            f"{name} is not in UTF-8, and its encoding is unclear.",
            {word[0].decode(each, "replace"): {"encoding": each} for each in ("cp1251", "cp1252")}
            | {"another script": "name its encoding likewise, such as cp1253, gbk or shift_jis"},
        )
    return found.encoding.replace("utf_8", _UTF_8)


def existing(path: FilePath) -> Path:
    if not isinstance(path, str | PathLike):
        raise InputError(f"Expected the path of a file, not {type(path).__name__}.")
    found = Path(path).expanduser()
    if found.is_dir():
        raise InputError(f"{path} is a folder. Name the files in it.")
    if not found.is_file():
        cause = "is a pipe or a device. Save it as a file" if found.exists() else "does not exist"
        raise InputError(f"{path} {cause}.")
    return found


def start_of(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(16)


def opened(path: Path) -> IO[bytes]:
    start = start_of(path)
    return next((way for mark, way in PACKERS.items() if start.startswith(mark)), open)(path, "rb")


def chunks(stream: IO[bytes], name: object, packed: int, most: int) -> Iterable[bytes]:
    """The content in pieces, for as long as it keeps within the limits."""
    size = 0
    check_size(name, packed, packed, most)
    while chunk := stream.read(CHUNK):
        check_size(name, size := size + len(chunk), packed, most)
        yield chunk


def check_size(name: object, size: int, packed: int, most: int) -> None:
    if size > most:
        raise LimitError(f"{name} is past the limit of {most / 2**30:g} GB, unpacked. Split it.")
    if size > max(SMALL, MOST_SWELLING * packed):
        raise LimitError(
            f"{name} unpacks to over {MOST_SWELLING} times its size, which is the limit. "
            "If you trust it, unpack it first."
        )


@contextmanager
def reading(name: object, kind: str | None = None) -> Iterator[None]:
    """Turns a failure to read into a clear error.

    Given the `kind` of file, it takes any exception: other libraries' parsers raise all sorts.
    """
    try:
        yield
    except NxtradeError:
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"Cannot read {name}: {error.strerror}.") from error
        if kind is None and not isinstance(error, _DAMAGE):
            raise
        state = f"cannot be read as {kind}" if kind else "is cut off or damaged"
        cause = str(error).partition("\n")[0][:200] or type(error).__name__
        raise InputError(f"{name} {state} ({cause}). Download or save it again.") from error
