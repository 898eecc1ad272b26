"""Turns whatever holds tables into plain UTF-8 text files, so that one reader serves them all."""

import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO, Any, TypeAlias

import numpy as np
import pandas as pd

from nxtrade.errors import InputError
from nxtrade.io.text import files
from nxtrade.io.text.database import connect, literal, path_literal
from nxtrade.io.text.files import FilePath, reading

Source: TypeAlias = FilePath | pd.DataFrame

_PREVIEW_ROWS = 200
_MAX_NESTING = 3

# A spreadsheet that expects semicolons or tabs starts a new cell after one of those, too.
_START = r"(^|[;\t\r\n])"
_FORMULA = r"(?=['\s\"]*[=+\-@])"
_BARE = re.compile(rf"{_START}{_FORMULA}(?![+-]?[0-9.]+\Z)")
_ESCAPED = re.compile(rf"{_START}'{_FORMULA}")


@dataclass(frozen=True)
class Sheet:
    """One table as a UTF-8 file whose lines end in a line feed."""

    name: str
    path: Path
    typed: bool = False  # written here, with commas, from cells that were numbers already
    quoted: bool = True
    unit: str = "line"
    offset: int = 0  # 1 where the source does not count its header as a row

    def place(self, line: int) -> str:
        return f"{self.name}, {self.unit} {line - self.offset}"

    def content(self) -> str:
        return self.path.read_text(encoding="utf-8", errors="replace")

    def text(self, cell: str) -> str:
        """A cell without the spaces around it, or an apostrophe that kept it from being run."""
        return cell.strip() if self.typed else unescape(cell.strip())

    def likely_mark(self, texts: Iterable[str]) -> str | None:
        """The decimal mark of typed cells is a point. A comma shows that they held text."""
        return "." if self.typed and not any("," in text for text in texts) else None


@contextmanager
def sheets(
    source: Source,
    most: int = files.MOST_IN_MEMORY,
    preview: bool = False,
    wanted: Callable[[str], bool] = lambda name: True,
    encoding: str | None = None,
) -> Iterator[Iterator[Sheet]]:
    """The tables of a file, a workbook or an archive. Each lasts until the next is taken.

    Args:
        source: A path or a DataFrame.
        most: The limit on the unpacked size.
        preview: Give only the start of each table.
        wanted: Says by its name whether a member of an archive is worth unpacking.
        encoding: That of the text files, if the user gave it.
    """
    with TemporaryDirectory(prefix="nxtrade-") as folder:
        opener = _Opener(Path(folder), most, preview, wanted, encoding)
        if isinstance(source, pd.DataFrame):
            yield iter([opener.frame(source, "the DataFrame")])
        else:
            with closing(opener.file(files.existing(source), str(source))) as found:
                yield found


def is_text(start: bytes, name: str) -> bool:
    """Whether a file that starts so is none of the binary kinds of table."""
    binary = b"PK\3\4", b"PAR1", b"<stata_dta>", b"\xd0\xcf\x11\xe0"
    return not start.startswith(binary) and not re.search(r"(?i)\.dta(\.gz)?$", name)


@dataclass
class _Opener:
    folder: Path
    most: int
    preview: bool
    wanted: Callable[[str], bool]
    encoding: str | None

    def file(self, path: Path, name: str, depth: int = 0) -> Any:
        if depth > _MAX_NESTING:
            raise InputError(f"{name} is packed several times over. Unpack it first.")
        with reading(name):
            start, size = files.start_of(path), path.stat().st_size
            files.check_size(name, size, size, self.most)
            if start.startswith(tuple(files.PACKERS)):
                with files.opened(path) as stream:
                    yield from self._unpacked(stream, name, size, depth)
            elif is_text(start, name):
                yield self._text(path, name)
            elif start.startswith(b"PK"):
                yield from self._archive(path, name, depth)
            elif start.startswith(b"PAR1"):
                yield self._parquet(path, name)
            elif start.startswith(b"\xd0"):
                raise InputError(f"{name} is an old or locked workbook. Save it as .xlsx or CSV.")
            else:
                files.check_size(name, size, size, files.MOST_IN_MEMORY)
                with reading(name, "a Stata file"):
                    table = pd.read_stata(path, compression=None)
                yield self.frame(table, name)

    def frame(self, table: pd.DataFrame, name: str, header: bool = True) -> Sheet:
        path = self.folder / "table.csv"
        labelled = any(table.index.names) or not pd.api.types.is_integer_dtype(table.index)
        labelled |= len(table.columns) > 1 and set(table.index) == set(table.columns)
        # A column of codes with a gap is of floats, and its 9 must not become 9.0.
        table = table.copy(deep=False)
        with np.errstate(invalid="ignore"):
            for at, dtype in enumerate(table.dtypes):
                if dtype.kind == "f":
                    table.isetitem(at, table.iloc[:, at].convert_dtypes().array)
        if labelled and table.columns.name and table.index.names == [None]:
            table = table.rename_axis(f"\\{table.columns.name}")  # the corner of a matrix
        table.to_csv(path, header=header, index=header and labelled, lineterminator="\n")
        return Sheet(name, path, typed=True, unit="row", offset=header)

    def _unpacked(self, stream: IO[bytes], name: str, packed: int, depth: int) -> Iterator[Sheet]:
        path = self.folder / f"unpacked-{depth}"
        pieces: Iterable[bytes] = iter(files.chunks(stream, name, packed, self.most))
        with path.open("wb") as copy:
            copy.write(first := next(iter(pieces), b""))
            if self.preview and is_text(first, name) and not first.startswith(b"\x1f\x8b"):
                pieces = islice(pieces, 1)
            copy.writelines(pieces)
        yield from self.file(path, name, depth + 1)

    def _archive(self, path: Path, name: str, depth: int) -> Iterator[Sheet]:
        with reading(name, "a zip archive"):
            archive = zipfile.ZipFile(path)
        with archive:
            is_workbook = "xl/workbook.xml" in archive.namelist()
            size = sum(member.file_size for member in archive.infolist())
            most = files.MOST_IN_MEMORY if is_workbook else self.most
            files.check_size(name, size, path.stat().st_size, most)
            if is_workbook:
                yield from self._workbook(path, name)
                return
            for member in sorted(archive.infolist(), key=lambda each: each.filename):
                inner = PurePosixPath(member.filename)
                aside = inner.name.startswith(".") or inner.suffix.lower() in (".pdf", ".docx")
                if not (member.is_dir() or aside) and self.wanted(inner.name):
                    with reading(name, "a zip archive"):
                        stream = archive.open(member)
                    with stream:
                        yield from self._unpacked(stream, f"{name}/{inner}", size, depth)

    def _workbook(self, path: Path, name: str) -> Iterator[Sheet]:
        rows = _PREVIEW_ROWS if self.preview else None
        with reading(name, "a workbook"), path.open("rb") as book:
            tabs = pd.read_excel(book, None, header=None, dtype=object, na_filter=False, nrows=rows)
        for tab, table in tabs.items():
            yield self.frame(table, f"{name}, sheet {tab}" if len(tabs) > 1 else name, header=False)

    def _parquet(self, path: Path, name: str) -> Sheet:
        copy, table = self.folder / "table.csv", path_literal(path)
        with reading(name, "Parquet"), connect(self.folder, stored=False) as database:
            metadata = database.execute(f"SELECT sum(num_values) FROM parquet_metadata({table})")
            files.check_size(name, 2 * (metadata.fetchall()[0][0] or 0), self.most, self.most)
            rows = f"FROM read_parquet({table}, hive_partitioning = false)"
            if self.preview:
                rows += f" LIMIT {_PREVIEW_ROWS}"
            database.execute(f"COPY ({rows}) TO {literal(copy)} (HEADER, NEW_LINE '\\n')")
        return Sheet(name, copy, typed=True, quoted=self._scan(copy)[1], unit="row", offset=1)

    def _text(self, path: Path, name: str) -> Sheet:
        sample, quoted = self._scan(path)
        if not (sample or self.encoding):
            return Sheet(name, path, quoted=quoted)
        copy, encoding = self.folder / "table.txt", files.encoding_of(sample, name, self.encoding)
        with (
            reading(name, f"text in {encoding}"),
            path.open(encoding=encoding) as text,
            copy.open("w", encoding="utf-8", newline="\n") as target,
        ):
            pieces = iter(partial(text.read, files.CHUNK // 4), "")
            target.writelines(islice(pieces, 1 if self.preview else None))
        return Sheet(name, copy, quoted=quoted)

    def _scan(self, path: Path) -> tuple[bytes, bool]:
        """The piece that shows the encoding, if the file needs recoding, and if it has quotes."""
        sample, quoted = b"", False
        with path.open("rb") as stream:
            pieces = iter(partial(stream.read, files.CHUNK), b"")
            for piece in islice(pieces, 1 if self.preview else None):
                quoted = quoted or b'"' in piece
                if sample.isascii() and (not piece.isascii() or b"\r" in piece or b"\0" in piece):
                    sample = piece
        if len(sample) == files.CHUNK:  # it may end in the middle of a character
            sample = sample.rstrip(bytes(range(128, 256)))
        return sample, quoted


def escape(text: str) -> str:
    """Text with an apostrophe before whatever a spreadsheet would run as a formula.

    Examples:
        >>> escape("@ann"), escape("'@ann"), escape("-2.5"), escape("'s-Hertogenbosch")
        ("'@ann", "''@ann", '-2.5', "'s-Hertogenbosch")
    """
    return _BARE.sub(r"\1'", text)


def unescape(text: str) -> str:
    """The text that `escape` was given."""
    return _ESCAPED.sub(r"\1", text) if "'" in text else text
