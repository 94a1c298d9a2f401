"""mmdialog cache"""

import click

from mmdialog.cli import shared

_PARTS = {
    "encoded": "Photos and frames, as models read them",
    "stores": "Prepared data sets",
    "clip-texts": "Transcripts of clips",
    "generated": "Built-in data, and dialogs that came from Python or the hub",
}


@click.command("cache")
@click.option("--clear", is_flag=True, help="Remove the encoded photos and frames. Running commands are not disturbed.")
@click.option("--clear-all", is_flag=True, help="Also remove prepared data and transcripts. Stop other commands first.")
def cache_command(clear: bool, clear_all: bool) -> None:
    """Show what the cache on disk holds, or clear it.

    What is cleared is made again when it is needed. The part `generated` is never cleared, as it may hold the only
    copy of dialogs that a Python program gave to a run.
    """
    from mmdialog.data.cache import cache_root, entries_of, remove_entry, size_of
    from mmdialog.data.photo_cache import PART, size_limit
    from mmdialog.reports.tables import TextTable, print_table

    limit = size_limit()
    for part in _PARTS.keys() - {"generated"} if clear_all else [PART] * clear:
        for entry in entries_of(part):
            if not remove_entry(entry):
                shared.echo(f"Kept {entry}, which is in use or may not be removed.", err=True)
    shared.echo(f"Cache: {cache_root()}")
    rows = [
        [part, f"{sum(map(size_of, entries_of(part))) / 1e6:,.1f} MB", f"{limit / 1e9:g} GB" * (part == PART), holds]
        for part, holds in _PARTS.items()
    ]
    print_table(TextTable(["part", "size", "limit", "what it holds"], rows))
