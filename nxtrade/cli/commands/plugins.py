"""nxtrade plugins"""

import sys

import click

from nxtrade.cli.tables import show


@click.command("plugins")
def command() -> None:
    """List every method and where it comes from.

    A plugin or a method that cannot be loaded is listed too, with the reason.
    """
    from nxtrade.registry.inventory import plugins

    table = plugins()
    if not sys.stdout.isatty():
        show(table)
        return
    for (kind, package, version), rows in table.groupby(["kind", "package", "version"], sort=False):
        click.secho(f"\n{kind}s from {package} {version}".strip(" "), bold=True)
        for row in rows.itertuples():
            text = click.style(row.error, fg="red") if row.error else row.summary
            click.echo(f"  {row.name:<25}{row.graphs:<12}{text}")
