"""A text decoder that is trained to rank whole replies."""

from mmdialog import Registry, hookimpl
from mmdialog_plugins.reply_ranker.decoder import ReplyRanker


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(ReplyRanker)
