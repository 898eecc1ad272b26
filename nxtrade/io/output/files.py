"""Writes files atomically, and protects the inputs and the files that a user has edited."""

import os
import re
import shutil
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from hashlib import file_digest, sha256
from os import PathLike
from pathlib import Path, PurePosixPath
from tempfile import TemporaryFile
from urllib.parse import quote, unquote
from uuid import uuid4

from nxtrade._utils.phrases import some
from nxtrade.errors import InputError, caution

_LISTED = re.compile(r"^<!-- nxtrade file (\S+) sha256 (\w+) -->$", re.MULTILINE)
_inputs: ContextVar[tuple[Path, ...]] = ContextVar("inputs", default=())


@contextmanager
def protecting(inputs: Iterable[Path]) -> Iterator[None]:
    """Inside the block, nothing replaces or removes these files, under any of their names."""
    token = _inputs.set((*_inputs.get(), *inputs))
    try:
        yield
    finally:
        _inputs.reset(token)


def _is_input(path: Path) -> bool:
    """Whether `protecting` covers the file."""
    return path.is_file() and any(each.exists() and path.samefile(each) for each in _inputs.get())


def check_free(paths: Iterable[Path], overwrite: bool) -> None:
    """Refuse paths that cannot or must not be written. Call it before long work, too."""
    targets = set()
    for path in paths:
        with _writing(path):
            if _is_stream(path):
                continue
            if (target := path.resolve()) in targets:
                raise InputError(f"Two results would go to {path}. Give each a file of its own.")
            targets.add(target)
            if target.exists():
                _check_replaceable(path, overwrite)
            TemporaryFile(dir=next(filter(Path.exists, target.parents))).close()


def write_files(
    folder: str | PathLike[str], files: Mapping[str, str | bytes], overwrite: bool = False
) -> list[Path]:
    """Write files by name into a folder. None appears until all are complete.

    A file that is replaced keeps its mode, and a symbolic link is followed.

    Args:
        folder: It is created if it does not exist.
        files: The content of each file, by name. Text is written as UTF-8.
        overwrite: Whether to replace files that exist.

    Returns:
        The paths of the files, in the given order.

    See Also:
        `read_text` and `read_bytes` read files.

    Examples:
        >>> [path] = write_files(getfixture("tmp_path"), {"notes.txt": "all is well"})
        >>> path.read_text()
        'all is well'
    """
    paths = [Path(folder, name) for name in files]
    check_free(paths, overwrite)
    drafts = {}
    with ExitStack() as undo:
        for path, content in zip(paths, files.values(), strict=True):
            with _writing(path):
                if _is_stream(path):
                    path.write_bytes(as_bytes(content))
                else:
                    drafts[path] = _draft(path.resolve(), as_bytes(content), undo)
        for path, draft in drafts.items():
            with _writing(path):
                draft.replace(path.resolve())
        undo.pop_all()
    return paths


def write_page(path: Path, html: str, beside: Mapping[str, str | bytes], overwrite: bool) -> None:
    """Write a page and the files beside it, such as figures/map.svg, in place of an older page's.

    The page ends with comments that list its files and their digests. A later run replaces or
    removes only the files that still match. Beside one that the user has edited, such as
    links.csv, it writes links.new.csv, and the page links that.
    """
    check_free([path], overwrite)
    folder, text = path.parent, path.read_text("utf-8", "replace") if path.is_file() else ""
    old = {unquote(name): digest for name, digest in _LISTED.findall(text)}
    files, kept = {}, []
    for usual, content in beside.items():
        name, data = usual, as_bytes(content)
        ours = old.get(name), sha256(data).hexdigest()
        while old and _digest(folder / name) not in (None, *ours):
            kept.append(name)
            name = str(PurePosixPath(name).with_stem(f"{PurePosixPath(name).stem}.new"))
            ours = old.get(name), ours[1]
        files[name] = data
        if name != usual:
            html = html.replace(f'<a href="{quote(usual)}"', f'<a href="{quote(name)}"')
            html = html.replace(f">{usual}</a>", f">{name}</a>")
    listing = "".join(
        f"\n<!-- nxtrade file {quote(name)} sha256 {sha256(data).hexdigest()} -->"
        for name, data in files.items()
    )
    write_files(folder, {**files, path.name: f"{html}{listing}\n"}, overwrite)
    if kept:
        new = some(name for name in files if name not in beside)
        caution(f"Kept {some(kept)}, which you have changed. The new results are in {new}.")
    stale = [name for name in old if name not in files and name not in kept]
    if kept := [name for name in stale if not _remove(folder, name, old[name])]:
        caution(f"Kept {some(kept)} of the old report, which you have changed or used as an input.")


def as_bytes(content: str | bytes) -> bytes:
    """Text as UTF-8. A name taken from a file's may hold bytes that are no text."""
    return content.encode(errors="backslashreplace") if isinstance(content, str) else content


def _digest(path: Path) -> str | None:
    if not path.is_file():
        return None
    with _writing(path), path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def _remove(folder: Path, name: str, digest: str) -> bool:
    """Remove a file if it is as we wrote it, and say whether it is gone."""
    path = folder / name
    if not path.is_file() or not path.parent.resolve().is_relative_to(folder.resolve()):
        return True
    if _is_input(path) or _digest(path) != digest:
        return False
    path.unlink()
    _remove_if_empty(path.parent)
    return True


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _check_replaceable(path: Path, overwrite: bool) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Choose another name.")
    if _is_input(path):
        raise InputError(f"A result would replace {path}, which is an input. Choose another place.")
    if not overwrite:
        raise InputError(
            f"{path} already exists. Choose another place, or replace it with --overwrite "
            "(overwrite=True in Python)."
        )
    if not os.access(path, os.W_OK):
        raise InputError(f"Cannot write {path}: it is read-only. Choose another place.")


def _is_stream(path: Path) -> bool:
    """Whether it is a pipe or a device such as /dev/null, which is written to and not replaced."""
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        return False
    return stat.S_ISFIFO(mode) or stat.S_ISCHR(mode)


def _draft(target: Path, data: bytes, undo: ExitStack) -> Path:
    """A hidden file beside the target. `undo` removes it, and the folders that were made for it."""
    for folder in reversed(target.parents):
        if not folder.exists():
            undo.callback(_remove_if_empty, folder)
            folder.mkdir(exist_ok=True)
    draft = target.with_name(f".nxtrade-{uuid4().hex}")
    undo.callback(draft.unlink, missing_ok=True)
    with draft.open("xb") as file:
        if target.exists():
            shutil.copymode(target, draft)
        file.write(data)
    return draft


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
