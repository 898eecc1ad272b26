"""Runs the examples of each page in a process of its own, in a folder with the real data."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```(python|pycon|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)
DATA_FILE = re.compile(r"""[\w.-]+\.(?:gz|zip|csv|net|gml|graphml|paj|gw)\b""")

RUN_DOCTEST = """
import doctest
_test = doctest.DocTestParser().get_doctest({block!r}, {{}}, "example", None, 0)
_test.globs = globals()
_runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS)
assert not _runner.run(_test, clear_globs=False).failed
"""


def as_python(language, block):
    if language == "python":
        return block
    if language == "pycon":
        return RUN_DOCTEST.format(block=block)
    lines = block.replace("\\\n", " ").splitlines()
    command = f"{shlex.quote(sys.executable)} -m "
    return "".join(
        f"__import__('subprocess').run({command + line!r}, shell=True, check=True)\n"
        for line in lines
        if line.startswith("nxtrade ")
    )


SCRIPTS = {
    page.name: "\n".join(as_python(*block) for block in BLOCK.findall(page.read_text("utf-8")))
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
}


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page, script in SCRIPTS.items() if script.strip()])
def test_examples(page, tmp_path, request):
    if DATA_FILE.search(SCRIPTS[page]):
        for path in (request.getfixturevalue("shared") / "data").rglob("*.*"):
            (tmp_path / path.name).symlink_to(path)
    (tmp_path / "examples.py").write_text(SCRIPTS[page], "utf-8")
    run = subprocess.run(
        [sys.executable, "examples.py"],
        cwd=tmp_path,
        env={**os.environ, "MPLBACKEND": "agg"},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout[-3000:] + run.stderr[-3000:]
