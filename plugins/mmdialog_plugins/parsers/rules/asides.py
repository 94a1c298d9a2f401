"""Messages that ask for no product: small talk, and questions about the shop."""

from collections.abc import Callable

from mmdialog import Request, Resources
from mmdialog_plugins.parsers.rules.messages import Message

_SHARE_IN_COMMON = 0.6


class Asides:
    def __init__(self, resources: Resources, read: Callable[[str], Message]) -> None:
        self._words = resources.words
        self._faq = {each: (_concepts(read(each)), _concepts(read(answer))) for each, answer in resources.faq.items()}

    def shop_question(self, message: Message) -> Request | None:
        topics = message.named("shop_topics")
        if message.prices or not (topics or message.is_question):
            return None
        if entry := self._nearest_entry(message):
            return Request("shop_question", message.text, topics=(entry,))
        is_asked = topics and (message.is_question or not message.text)
        return Request("shop_question", message.text, topics=tuple(topics)) if is_asked else None

    def small_talk(self, message: Message) -> Request | None:
        sure, bare = message.named("small_talk"), message.named("bare_small_talk")
        if message.narrows or message.has("more", "like", "same", "comparing", "describing"):
            return None
        if message.is_question and (message.topics or message.places):
            return None
        if message.has("asking") and (message.text or not sure):
            return None
        # A greeting mostly leads up to a request. Thanks and farewells mostly end one, in any words.
        most_words = len(message.words) if {"thanks", "farewell"} & {*sure} else len(sure)
        if len(message.words) > most_words or any(len(self._words.titled([each])) for each in message.words):
            return None
        if not sure and (message.places or message.has("rejecting")):
            return None
        topics = [*sorted(sure, key=lambda each: each in ("greeting", "acknowledgement")), *bare]
        if not topics and not message.cues:  # Signs alone.
            topics = ["acknowledgement"]
        return Request("small_talk", topics=(topics[0],)) if topics else None

    def _nearest_entry(self, message: Message) -> str | None:
        """The shop's own question that has the message's topic, such as delivery, or most of its words."""
        asked, merits = _concepts(message), {}
        for question, (own, answered) in self._faq.items():
            shared = asked & own
            is_on_topic = any(each.startswith("shop_topics:") for each in asked & (own | answered))
            if is_on_topic or (shared and len(shared) >= _SHARE_IN_COMMON * max(len(own), len(asked))):
                merits[question] = 2 * len(shared) + len(asked & answered) - len(own - asked) / 10
        return max(merits, key=merits.__getitem__, default=None)


def _concepts(message: Message) -> set[str]:
    topics = {cue for cue in message.cues if cue.startswith(("shop_topics:", "topics:"))}
    return {*topics, *message.words, *(mention.name for mention, _ in message.wanted)}
