"""Drawing a page's panels as SVG or PDF files.

matplotlib keeps its settings in global state, and is not safe in threads. So the panels are drawn
in new processes, which have our settings. The user's own style cannot change the page, and the
page cannot change the user's style.
"""

import io
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, TypeAlias

import cloudpickle
import matplotlib.figure
from matplotlib.axes import Axes

from nxtrade.kit.threads import thread_count

Panel: TypeAlias = Callable[..., Axes]
Sized: TypeAlias = tuple[Panel, tuple[float, float]]

_PANELS_PER_PROCESS = 8  # starting a process takes about as long as drawing these
# A fixed salt makes equal figures give equal files. Journals refuse Type 3 fonts.
_MATPLOTLIBRC = "svg.hashsalt: nxtrade\npdf.fonttype: 42\n"
_UNDATED = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}}
_DPI = 200  # of the parts that are too dense for vectors
_WORKER = "import sys; from nxtrade.report.images import draw_job; draw_job(sys.argv[1])"


class Image(NamedTuple):
    """A drawn panel: for the page, for the file beside it, and in words."""

    svg: bytes
    file: bytes
    alt: str


def draw_all(panels: Mapping[str, Sized], file_format: str) -> dict[str, Image]:
    """Draw each panel, which comes with its size in inches."""
    n_processes = min(thread_count(), -(-len(panels) // _PANELS_PER_PROCESS))
    imports = os.pathsep.join(map(os.path.abspath, sys.path))
    images, running = dict[str, Image](), {}
    with TemporaryDirectory() as folder, ExitStack() as stack:
        Path(folder, "matplotlibrc").write_text(_MATPLOTLIBRC)  # read from the working directory
        for number in range(n_processes):
            job = Path(folder, f"job{number}")
            job.write_bytes(
                cloudpickle.dumps((file_format, [*panels.items()][number::n_processes]))
            )
            process = subprocess.Popen(
                [sys.executable, "-P", "-c", _WORKER, job],
                cwd=folder,
                env=os.environ
                | {"PYTHONPATH": imports, "PYTHONWARNINGS": "ignore", "MPLBACKEND": ""},
                stdin=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
            )
            running[job] = stack.enter_context(process)
            stack.callback(process.kill)
        for job, process in running.items():
            _, errors = process.communicate()
            if process.returncode:
                raise RuntimeError(f"Drawing a figure failed.\n{errors.decode(errors='replace')}")
            images |= pickle.loads(job.read_bytes())
    return {name: images[name] for name in panels}


def draw_job(path: str) -> None:
    """In a new process: replace the panels in a file with their images."""
    file_format, panels = pickle.loads(Path(path).read_bytes())
    images = {name: _draw(panel, size, file_format) for name, (panel, size) in panels}
    Path(path).write_bytes(pickle.dumps(images))


def _draw(panel: Panel, size: tuple[float, float], file_format: str) -> Image:
    figure, files = matplotlib.figure.Figure(size, layout="constrained"), {}
    panel(ax=(ax := figure.add_subplot()))
    for kind in dict.fromkeys(["svg", file_format]):
        figure.savefig(buffer := io.BytesIO(), format=kind, dpi=_DPI, metadata=_UNDATED[kind])
        files[kind] = buffer.getvalue()
    x, y = ax.get_xlabel(), ax.get_ylabel()
    words = filter(None, [ax.get_title(), ax.get_title("left"), x and y and f"{y} against {x}"])
    return Image(files["svg"], files[file_format], ". ".join(words).replace(r"\$", "$"))
