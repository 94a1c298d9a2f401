"""What shoppers and the assistant say. Each method returns the user's words, then the reply."""

from collections.abc import Mapping, Sequence
from random import Random

_PLACES = (
    ("the first one", "the 1st one", "the first", "number one", "the one on the left"),
    ("the second one", "the 2nd one", "the second", "number two", "the one in the middle"),
    ("the third one", "the 3rd one", "the third", "number three", "the last one"),
)
REQUESTS = (
    "I'm looking for {thing}.",
    "Do you have {thing}?",
    "Show me {thing}, please.",
    "I need {thing}.",
    "Can you find me {thing}?",
    "I'd like to buy {thing}.",
    "Have you got {thing}?",
    "{thing}, please.",
)
_OFFERS = ("How about {thing}?", "I found {thing} for you.", "Take a look at {thing}.")
_BROWSING = (
    "Show me a few options for {thing}.",
    "I'm just browsing, maybe for {thing}.",
    "What are my choices for {thing}?",
    "Give me a few ideas for {thing}.",
    "Can I see a selection? I'm thinking of {thing}.",
)
_SELECTIONS = ("Here are three to look at.", "Here are three you might like.")
_SAME_AS = (
    "Do you have {thing} in the same {key} as {place}?",
    "I like the {key} of {place}. Show me {thing} like that.",
    "I'd like {thing} with the {key} of {place}.",
    "Find me {thing} whose {key} matches {place}.",
    "{place} has the right {key}. Have you got {thing} like it?",
)
_PHOTOS = (
    "Do you have something like this?",
    "I'm looking for one like in my photo.",
    "Can you find me a similar one?",
    "Here is a picture of what I want.",
    "I saw this and loved it. Anything similar?",
    "",
)
_QUESTIONS = (
    "What {key} is {place}?",
    "What is the {key} of {place}?",
    "Can you tell me the {key} of {place}?",
    "I'd like to know the {key} of {place}.",
    "Which {key} does {place} have?",
)
_GOES_WITH = (
    "What goes with {place}?",
    "What would go well with {place}?",
    "Suggest something to pair with {place}.",
    "I'll take {place}. What should I get with it?",
    "What would complete {place}?",
)
_PAIRINGS = ("It goes well with {thing}.", "I would pair it with {thing}.")

Words = tuple[str, str]


def _is_plural(noun: str) -> bool:
    return noun.endswith("s") and not noun.endswith("ss")


class Wording:
    def __init__(self, key_names: Mapping[str, str], rng: Random) -> None:
        """`key_names` has the spoken name of each attribute."""
        self.key_names, self.rng = key_names, rng

    def request(self, kind: str, wanted: Mapping[str, str]) -> Words:
        spelled_out = [key for key in wanted if self.rng.random() < 0.2]
        asked = self._say(REQUESTS, thing=self._thing(kind, wanted, spelled_out=spelled_out))
        return asked, self._offer(kind, wanted)

    def browse(self, kinds: Sequence[str]) -> Words:
        things = " or ".join(self._thing(kind, {}) for kind in sorted(set(kinds)))
        return self._say(_BROWSING, thing=things), self._say(_SELECTIONS)

    def position(self, place: int, shown: int, kind: str, key: str, value: str) -> Words:
        asked = self._say(
            _SAME_AS, thing=self._thing(kind, {}), key=self.key_names[key], place=self._place(place, shown)
        )
        return asked, self._offer(kind, {key: value})

    def photo(self, kind: str, look: Mapping[str, str]) -> Words:
        return self._say(_PHOTOS), self._offer(kind, look)

    def question(self, place: int, shown: int, key: str, value: str) -> Words:
        name = self.key_names[key]
        # The answer has one wording, so that exact match measures whether it is right.
        return self._say(_QUESTIONS, key=name, place=self._place(place, shown)), f"Its {name} is {value}."

    def goes_with(self, place: int, shown: int, kind: str, look: Mapping[str, str]) -> Words:
        asked = self._say(_GOES_WITH, place=self._place(place, shown))
        return asked, self._say(_PAIRINGS, thing=self._thing(kind, look, shown=True))

    def _offer(self, kind: str, attributes: Mapping[str, str]) -> str:
        return self._say(_OFFERS, thing=self._thing(kind, attributes, shown=True))

    def _thing(
        self, kind: str, attributes: Mapping[str, str], *, shown: bool = False, spelled_out: Sequence[str] = ()
    ) -> str:
        """Such as "a red skirt", "these wool trousers" or "a dress with size 12"."""
        before = {k: v for k, v in attributes.items() if v.replace(" ", "").isalpha() and k not in spelled_out}
        after = " and ".join(f"{self.key_names[k]} {v}" for k, v in attributes.items() if k not in before)
        phrase = " ".join([*before.values(), kind]) + (f" with {after}" if after else "")
        if _is_plural(kind):
            return f"{'these' if shown else 'some'} {phrase}"
        return f"{'this' if shown else 'an' if phrase[0] in 'aeiou' else 'a'} {phrase}"

    def _place(self, place: int, shown: int) -> str:
        return self.rng.choice(_PLACES[place])

    def _say(self, templates: Sequence[str], **words: str) -> str:
        sentence = self.rng.choice(templates).format(**words)
        return sentence[:1].upper() + sentence[1:]
