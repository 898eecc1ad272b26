"""The command line: arguments to calls. Commands import what they need only when they run."""

import logging
import signal
import sys
import warnings
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

import click

import nxtrade
from nxtrade.cli import commands

COMMANDS = [module.name for module in iter_modules(commands.__path__)]


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return import_module(f"{commands.__name__}.{cmd_name}").command

    def invoke(self, ctx: click.Context) -> Any:
        """Notes go to standard error, and a user's mistake is one line and status 2."""
        logger, handler = logging.getLogger("nxtrade"), logging.StreamHandler(sys.stderr)
        logger.addHandler(handler)
        logger.setLevel(logging.INFO)
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda message, *_, **__: logger.warning("Note: %s", message)
                return super().invoke(ctx)
        except KeyboardInterrupt:
            # Files are cleaned up by now. An orderly exit would wait for threads in long calls.
            click.echo("\nStopped.", err=True)
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            signal.raise_signal(signal.SIGINT)
        except click.UsageError as error:
            raise _Mistake(error.format_message()) from None
        except click.exceptions.Exit:  # after --help, which need not load the errors
            raise
        except Exception as error:
            if isinstance(error, nxtrade.errors.NxtradeError):
                raise _Mistake(str(error)) from None
            raise
        finally:
            logger.removeHandler(handler)
            logger.setLevel(logging.NOTSET)


class _Mistake(click.ClickException):
    exit_code = 2

    def format_message(self) -> str:
        return " ".join(self.message.split())


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(nxtrade.__version__, prog_name="nxtrade")
def main() -> None:
    """Null models, graphlets and distances for directed networks, world trade first.

    To see it work on a simulated world, run: nxtrade report -o demo
    """
