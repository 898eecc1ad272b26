"""The command's process: its garbage collection, and how it ends on a signal or a full disk."""

import atexit
import gc
import io
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click

_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


class Stopped(BaseException):
    """A KeyboardInterrupt on its way past click."""


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """Collect garbage rarely. The objects of imports and numba stay, and are slow to search."""
    before = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # nor need the exit search them
    try:
        yield
    finally:
        gc.set_threshold(*before)


@contextmanager
def stopping_cleanly() -> Iterator[None]:
    """Treat SIGTERM and SIGHUP as Ctrl-C: clean up, and then die of the signal."""
    received = []

    def interrupt(number: int, _frame: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    before = {}
    if threading.current_thread() is threading.main_thread():
        heeded = [each for each in _SIGNALS if signal.getsignal(each) != signal.SIG_IGN]  # nohup
        before = {each: signal.signal(each, interrupt) for each in heeded}
    try:
        yield
    except (KeyboardInterrupt, Stopped):
        received.append(signal.SIGINT)
    finally:
        # A library may have turned the interrupt into an error of its own.
        if received:
            _die_of(received[0])
        for number, handler in before.items():
            signal.signal(number, handler)


def _die_of(number: int) -> None:
    """Files are cleaned up by now. An orderly exit would wait for threads in long calls."""
    signal.signal(number, signal.SIG_DFL)
    with suppress(OSError):
        click.echo("\nStopped.", err=True)
    signal.raise_signal(number)


@contextmanager
def checked_output() -> Iterator[None]:
    """Make a failure of the system, such as a full disk, one line and status 2."""
    if isinstance(getattr(sys.stdout, "buffer", None), io.FileIO):
        # With PYTHONUNBUFFERED, Python drops the part of a write that does not fit.
        raw = io.FileIO(sys.stdout.fileno(), "w", closefd=False)
        sys.stdout = io.TextIOWrapper(
            io.BufferedWriter(raw), sys.stdout.encoding, write_through=True
        )
    try:
        yield
    except OSError as error:
        place = f" ({error.filename})" if error.filename else ""
        click.echo(f"Error: {error.strerror or error}{place}.", err=True)
        try:
            sys.stdout.flush()
        except OSError:
            with suppress(OSError):
                sys.stdout.close()  # or Python would try again at exit, and complain
        sys.exit(2)
