"""mmdialog plugins"""

import inspect

import click

from mmdialog.cli import shared


@click.command("plugins")
@click.argument("name", required=False)
@shared.plugins
def command(name: str | None) -> None:
    """List the installed components, or show one with its options."""
    from mmdialog.core.errors import UserError, did_you_mean
    from mmdialog.reports.options import option_rows
    from mmdialog.reports.tables import TextTable, print_table

    components = dict(sorted(shared.registry().components.items()))
    if name is None:
        rows = [[*key, (inspect.getdoc(component) or "").partition("\n")[0]] for key, component in components.items()]
        print_table(TextTable(["kind", "name", "what it is"], rows))
        return
    named = {kind: component for (kind, each), component in components.items() if each == name}
    if not named:
        raise UserError(f"No component is named '{name}'. {did_you_mean(name, {each for _, each in components})}")
    for kind, component in named.items():
        click.echo(f"{name} ({kind}, from {component.__module__})\n\n{inspect.getdoc(component)}")
        print_table(TextTable(["option", "default", "meaning"], option_rows(component.Options)))
