"""Matches a message with the shop's own questions and answers."""

from collections.abc import Callable, Mapping

from mmdialog_plugins.parsers.rules.messages import Message

_SHARE_IN_COMMON = 0.6


class ShopQuestions:
    def __init__(self, faq: Mapping[str, str], read: Callable[[str], Message]) -> None:
        self._entries = {question: (_concepts(read(question)), _concepts(read(faq[question]))) for question in faq}

    def nearest(self, message: Message) -> str | None:
        """The question that shares the message's topic, such as delivery, or most of its words."""
        asked = _concepts(message)
        merits = {}
        for question, (own, answered) in self._entries.items():
            shared = asked & own
            on_topic = any(each.startswith("shop_topics:") for each in asked & (own | answered))
            # "Gift cards" alone may be a search; it is the shop's question only if it says as much.
            if on_topic or (shared and len(shared) >= _SHARE_IN_COMMON * max(len(own), len(asked))):
                merits[question] = 2 * len(shared) + len(asked & answered) - len(own - asked) / 10
        return max(merits, key=merits.__getitem__, default=None)


def _concepts(message: Message) -> set[str]:
    topics = {cue for cue in message.cues if cue.startswith(("shop_topics:", "topics:"))}
    return {*topics, *message.words, *(mention.name for mention, _ in message.wanted)}
