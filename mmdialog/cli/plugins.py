"""mmdialog plugins"""

import inspect
import json

import click


@click.command("plugins")
@click.argument("name", required=False)
def command(name: str | None) -> None:
    """List the installed components, or show one with its options."""
    from pydantic_core import to_jsonable_python

    from mmdialog.core.errors import UserError, did_you_mean
    from mmdialog.core.registry import load_registry
    from mmdialog.reports.tables import TextTable, print_table

    components = dict(sorted(load_registry().components.items()))
    if name is None:
        rows = [[*key, (inspect.getdoc(component) or "").partition("\n")[0]] for key, component in components.items()]
        print_table(TextTable(["kind", "name", "what it is"], rows))
        return
    named = {kind: component for (kind, each), component in components.items() if each == name}
    if not named:
        raise UserError(f"No component is named '{name}'. {did_you_mean(name, {each for _, each in components})}")
    for kind, component in named.items():
        click.echo(f"{name} ({kind}, from {component.__module__})\n\n{inspect.getdoc(component)}")
        rows = [
            [
                key,
                "required" if field.is_required() else json.dumps(to_jsonable_python(field.default)),
                field.description or "",
            ]
            for key, field in component.Options.model_fields.items()
            if key != "type"
        ]
        print_table(TextTable(["option", "default", "meaning"], rows))
