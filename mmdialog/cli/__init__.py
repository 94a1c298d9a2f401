"""The command line. Each command imports what it needs when it runs, so that `--help` is quick.

The names exported here are public, for plugins that add commands.
"""

from typing import TYPE_CHECKING, Any

from mmdialog.cli.shared import (
    echo,
    json_option,
    overrides_argument,
    plugin_option,
    registry_of_command,
    run_argument,
    trust_option,
)
from mmdialog.cli.stopping import stoppable

__all__ = [
    "echo",
    "json_option",
    "main",
    "overrides_argument",
    "plugin_option",
    "registry_of_command",
    "run_argument",
    "stoppable",
    "trust_option",
]

if TYPE_CHECKING:
    from mmdialog.cli.group import main
else:

    def __getattr__(name: str) -> Any:
        # `main` loads the plugins' commands, and they import this package.
        if name != "main":
            raise AttributeError(f"module 'mmdialog.cli' has no attribute '{name}'")
        from mmdialog.cli.group import main

        return main
