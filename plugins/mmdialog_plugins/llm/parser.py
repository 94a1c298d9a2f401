"""Has a language model read the dialog, and holds it to what the fallback parser read."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal

from mmdialog import Example, Filters, Item, Parser, ParserOptions, Request, Resources, Turn
from mmdialog.data import REMOVAL, last_user_turns, question_of
from mmdialog_plugins.llm.choices import CatalogChoices
from mmdialog_plugins.llm.form import INSTRUCTIONS, Form, list_schemas, request_in
from mmdialog_plugins.llm.promises import check_consistent, check_limits_are_stated, tightened
from mmdialog_plugins.llm.server import ChatServer, NoAnswer, ServerOptions, log_fallback, named_server

_MOST_TURNS, _LONGEST_TURN, _MOST_SHOWN, _LONGEST_TITLE = 12, 500, 10, 120


class LlmParser(Parser):
    """Asks the server at `MMDIALOG_LLM_URL` for the request. It can add to the fallback's filters, never lift them."""

    class Options(ServerOptions, Parser.Options):
        type: Literal["llm"] = "llm"
        fallback: ParserOptions | None = None
        """It reads every dialog too, and answers alone when the server fails. Default: `{type: rules}`."""

    def __init__(self, options: Options, resources: Resources) -> None:
        super().__init__(options, resources)
        fallback = options.fallback or resources.registry.find("parser", "rules").Options(type="rules")
        self._fallback: Parser = resources.build(fallback)
        self._server = named_server(options, self._fallback.options)
        self.reads_removals, self.most_characters = self._fallback.reads_removals, self._fallback.most_characters

    def parse(self, example: Example) -> Request:
        known = self._fallback.parse(example)
        if not self._server or not (question := question_of(example)) or question.startswith(REMOVAL):
            return known
        try:
            shown = next(([*map(example.product, turn.items)] for turn in example.turns[::-1] if turn.items), [])
            guessed = self._ask(self._server, example, shown[:_MOST_SHOWN])
            # "The second one" needs no model.
            if 0 < len(known.points_at) < len(shown) or not guessed.points_at:
                guessed = replace(guessed, points_at=known.points_at)
            if guessed.wants_products:
                return self._search(guessed, known, example, shown)
            return replace(_aside(guessed, known, example, shown), standing=known.filters_in_force)
        except NoAnswer as reason:
            log_fallback(self._fallback.options, reason)
            return known

    def _ask(self, server: ChatServer, example: Example, shown: Sequence[Item]) -> Request:
        choices = self._choices.for_messages(_messages(example))
        # What seldom changes comes first, where a server can reuse its work.
        data = {
            "topics": {intent: list(menu) for intent, menu in choices.topics.items()},
            "categories": list(choices.categories),
            "values": list(choices.values),
            "shown": [
                {"place": place, "title": each.title[:_LONGEST_TITLE], "price": each.price[:_LONGEST_TITLE]}
                for place, each in enumerate(shown, 1)
            ],
            "dialog": list(map(_as_data, example.turns[-_MOST_TURNS:])),
        }
        form = server.ask(INSTRUCTIONS, data, Form, list_schemas(choices, shown))
        return request_in(form, choices, shown, self.resources.words)

    def _search(self, guessed: Request, known: Request, example: Example, shown: Sequence[Item]) -> Request:
        standing = self._standing_search(example, known)
        promised = standing.filters
        if not known.wants_products:  # A question's wanted values are only asked about.
            promised = tightened(promised, replace(known.filters, wanted={}))
        if guessed.filters.categories and self._may_change_subject(example):
            promised = replace(promised, categories=())
        check_limits_are_stated(guessed.filters, promised, _messages(example), shown)
        check_consistent(filters := tightened(promised, guessed.filters))
        text = guessed.text or " ".join(example.product(each).title for each in guessed.points_at) or standing.text
        is_same_subject = filters.categories == standing.filters.categories
        return replace(
            guessed,
            text=text,
            photos=(standing.photos if is_same_subject else ()) or _photos(example),
            filters=filters,
            order=guessed.order if known.order == "relevance" else known.order,
            topics=known.topics if known.wants_products else (),
            filters_suffice=(known.filters_suffice and is_same_subject) or (not text and filters != Filters()),
            may_repeat=guessed.intent == "search" and (known.may_repeat or filters != known.filters),
            takes_nearest=known.takes_nearest,  # It lifts filters, so it is not the model's to say.
        )

    def _standing_search(self, example: Example, known: Request) -> Request:
        """The fallback's latest search. Its limits hold even if it takes the last message for something else."""
        ends = [end for end, turn in enumerate(example.turns[:-1], 1) if turn.speaker == "user"]
        while ends and not known.wants_products:
            known = self._fallback.parse(replace(example, turns=example.turns[: ends.pop()]))
        return known if known.wants_products else Request()

    def _may_change_subject(self, example: Example) -> bool:
        """Whether the last message has search words that name no category, as "something to carry my laptop" has."""
        alone = self._fallback.parse(replace(example, turns=tuple(last_user_turns(example))))
        return bool(alone.text) and not (alone.filters.categories or alone.filters_suffice)

    @cached_property
    def _choices(self) -> CatalogChoices:
        return CatalogChoices(self.resources)


def _aside(guessed: Request, known: Request, example: Example, shown: Sequence[Item]) -> Request:
    """A question, or small talk."""
    if known.takes_nearest or _photos(example):
        raise NoAnswer("the model took a request for products for something else")
    agreed = known if known.intent == guessed.intent else Request()
    topics = guessed.topics or agreed.topics
    if guessed.intent != "product_question":
        return Request(guessed.intent, guessed.text, topics=topics)
    if not shown:
        raise NoAnswer("the model saw a question about products before any was shown")
    asked_about = tightened(agreed.filters, Filters(wanted=guessed.filters.wanted))
    meant = guessed.points_at or tuple(each.id for each in shown)
    return replace(guessed, filters=asked_about, points_at=meant, topics=topics)


def _messages(example: Example) -> str:
    """What the model gets to read of the shopper's words, the latest first."""
    return "; ".join(each.text[:_LONGEST_TURN] for each in example.turns[-_MOST_TURNS:][::-1] if each.speaker == "user")


def _photos(example: Example) -> tuple[str, ...]:
    return tuple(file for turn in last_user_turns(example) for file in turn.images)


def _as_data(turn: Turn) -> dict[str, Any]:
    speaker = "shopper" if turn.speaker == "user" else "shop"
    return {speaker: turn.text[:_LONGEST_TURN]} | ({"photos": len(turn.images)} if turn.images else {})
