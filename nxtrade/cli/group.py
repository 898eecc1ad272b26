"""The group of commands: their help, their notes, and how a mistake ends them."""

import logging
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

import nxtrade
from nxtrade.cli import process
from nxtrade.cli.reading import ReadingOption


class _Command(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Options": [], "Reading the files": []}
        for option in self.get_params(ctx):
            if isinstance(option, click.Option) and (record := option.get_help_record(ctx)):
                title = "Reading the files" if isinstance(option, ReadingOption) else "Options"
                sections[title].append(record)
        for title, records in sections.items():
            if records:
                with formatter.section(title):
                    formatter.write_dl(records)


class _Commands(click.Group):
    command_class = _Command

    def main(self, *args: Any, **settings: Any) -> Any:
        with process.stopping_cleanly(), process.checked_output(), process.collecting_rarely():
            return super().main(*args, **settings)

    def invoke(self, ctx: click.Context) -> Any:
        """A user's mistake is one line and status 2."""
        try:
            with _notes_on_standard_error():
                return super().invoke(ctx)
        except KeyboardInterrupt:
            raise process.Stopped from None  # click would catch it, and exit with status 1
        except click.UsageError as error:
            raise _Mistake(error.format_message()) from None
        except click.exceptions.Exit:  # after --help, which need not load the errors
            raise
        except Exception as error:
            if isinstance(error, nxtrade.errors.NxtradeError):
                raise _Mistake(str(error)) from None
            raise


class _Mistake(click.ClickException):
    exit_code = 2

    def format_message(self) -> str:
        return " ".join(self.message.split())


@contextmanager
def _notes_on_standard_error() -> Iterator[None]:
    logger, handler = logging.getLogger("nxtrade"), logging.StreamHandler(sys.stderr)
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: logger.warning("Note: %s", message)
            yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(logging.NOTSET)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(nxtrade.__version__, prog_name="nxtrade")
def main() -> None:
    """Null models, graphlets and distances for directed networks, world trade first.

    To see it work on a simulated world, run: nxtrade report -o demo
    """
