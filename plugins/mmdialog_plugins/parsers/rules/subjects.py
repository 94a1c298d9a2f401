"""Tells a change of subject from a message that narrows the search."""

from dataclasses import replace

import numpy as np

from mmdialog import CATEGORY
from mmdialog.data import word_keys
from mmdialog_plugins.parsers.rules.messages import Message
from mmdialog_plugins.parsers.rules.vocabulary import AUDIENCE
from mmdialog_plugins.parsers.rules.wishes import Wish

_SHARE_TITLED_WITH_BOTH = 0.03
_LONGEST_NAME = 4


def changes_subject(wish: Wish, message: Message, answers_a_question: bool) -> bool:
    if message.has("restarting"):
        return True
    new = {step for each in message.of_kind(CATEGORY) for step in each.categories}
    old = {step for each in wish.mentions(CATEGORY) for step in each.categories}
    if new and old:  # "Hoodies" narrows "tops".
        return not any(new & {*path} and old & {*path} for path in wish.resources.facets.paths)
    if not (wish.texts and message.text) or wish.head in word_keys(message.text):
        return False
    if not new:
        is_request = message.has("asking", "switching", "continuing") or not message.has("grammar")
        describes = message.has("refining", "like") or message.has_pronoun or message.only_describes
        if answers_a_question or describes or not is_request or len(message.words) > _LONGEST_NAME:
            return False
    if not message.head:
        # The titles have none of its words, so it is either a trait or something that the shop does not sell.
        is_described = any(map(wish.resources.words.knows, message.words))
        return message.has("asking", "switching") and not is_described
    subject, titled = wish.subject_rows(), wish.resources.words.titled([message.head])
    shared = np.intersect1d(subject, titled, assume_unique=True)
    return len(shared) <= _SHARE_TITLED_WITH_BOTH * min(len(subject), len(titled))


def wish_after_change(wish: Wish, message: Message) -> Wish:
    """It starts afresh, except that "what about jackets?" is still for the same person and budget."""
    new = Wish(wish.resources, wish.vocabulary)
    if not message.has("continuing") or message.has("restarting"):
        return new
    new.min_price, new.max_price, new.flags = wish.min_price, wish.max_price, wish.flags
    new.unwanted = [each for each in wish.unwanted if each.kind != CATEGORY]
    kept = wish.wanted.keys() - {CATEGORY} if message.has("same") else wish.wanted.keys() & {AUDIENCE}
    new.wanted = {kind: own for kind, own in wish.wanted.items() if kind in kept}
    trial = replace(new, wanted=new.wanted | {CATEGORY: [(each, "") for each in message.of_kind(CATEGORY)]})
    if not wish.resources.facets.allowed(trial.filters()).any():  # Bags may be for nobody in particular.
        new.wanted.pop(AUDIENCE, None)
    return new
