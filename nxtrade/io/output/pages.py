"""A page with files beside it, which replace those of the page before.

The page ends with a comment that lists its files and their digests. So a later run can tell them
from the user's own files, and from those that the user has changed.
"""

import re
from collections.abc import Mapping
from hashlib import file_digest, sha256
from pathlib import Path
from urllib.parse import quote, unquote

from nxtrade._utils.phrases import some
from nxtrade.errors import caution
from nxtrade.io.output.files import as_bytes, check_free, is_input, remove_if_empty, write_files

_LISTED = re.compile(r"^<!-- nxtrade file (\S+) sha256 (\w+) -->$", re.MULTILINE)


def write_page(path: Path, html: str, beside: Mapping[str, str | bytes], overwrite: bool) -> None:
    """Write the page and its files, whose names may start with a folder, as in figures/map.svg."""
    check_free([path], overwrite)
    old = dict(_LISTED.findall(path.read_text("utf-8", "replace"))) if path.is_file() else {}
    files = {name: as_bytes(content) for name, content in beside.items()}
    listing = "".join(
        f"\n<!-- nxtrade file {quote(name)} sha256 {sha256(data).hexdigest()} -->"
        for name, data in files.items()
    )
    write_files(path.parent, {**files, path.name: f"{html}{listing}\n"}, overwrite)
    stale = {unquote(name): digest for name, digest in old.items() if unquote(name) not in files}
    if kept := [name for name, digest in stale.items() if not _remove(path.parent, name, digest)]:
        caution(f"Kept {some(kept)} of the old report, which you have changed or used as an input.")


def _remove(folder: Path, name: str, digest: str) -> bool:
    """Remove a file if it is as we wrote it, and say whether it is gone."""
    path = folder / name
    if not path.is_file() or not path.parent.resolve().is_relative_to(folder.resolve()):
        return True
    with path.open("rb") as file:
        if is_input(path) or file_digest(file, "sha256").hexdigest() != digest:
            return False
    path.unlink()
    remove_if_empty(path.parent)
    return True
