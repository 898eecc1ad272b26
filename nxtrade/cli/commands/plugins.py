"""`nxtrade plugins`: which methods are installed?"""

import sys

import click

import nxtrade as nt
from nxtrade.cli import outputs


@click.command("plugins")
@outputs.table
def command(output: outputs.Output) -> None:
    """List every method, its options and where it comes from.

    A plugin or a method that cannot be loaded is listed too, with the reason.
    """
    table = nt.plugins()
    if output.path or not sys.stdout.isatty():
        output.table(table)
        return
    for (kind, package, version), rows in table.groupby(["kind", "package", "version"], sort=False):
        click.secho(f"\n{kind}s from {package} {version}".strip(" "), bold=True)
        for row in rows.itertuples():
            text = click.style(row.error, fg="red") if row.error else row.summary
            click.echo(f"  {row.name:<25}{row.graphs:<12}{text}")
            if row.options:
                click.secho(f"  {'':<37}Options: {row.options}", dim=True)
