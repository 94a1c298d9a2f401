"""The wider range of words with which shoppers meet a catalog that real people will then talk to."""

import re
from collections.abc import Mapping, Sequence

from mmdialog_plugins.shop.wording import REQUESTS, Wording, Words

_REQUESTS = (
    *REQUESTS,
    *["{thing}"] * 4,
    "I want {thing}",
    "Do you sell {thing}?",
    "Find {thing}",
    "Hi! I am after {thing}.",
    "Search for {thing}",
    "What about {thing}?",
    "Can I see {thing}, if you have that?",
    "Now {thing} instead",
    "Thanks. I also need {thing} for a friend.",
    "Are there {thing} in the shop?",
)
_CHANGES = ("In {value}?", "Do you have them in {value}?", "{value}", "What about {value}?", "I prefer {value}.")
_CHANGES_BY_KEY = ("The same with {key} {value}, please.", "Like these, but {value}", "Make it {value} instead.")
_MORE = ("More", "Show me more.", "Anything else?", "Do you have others?", "More like these, please.", "No, not those.")
_ALIKE = ("More like {place}", "I like {place}. Anything similar?", "Something like {place}, please.", "Like {place}")
_OFFER = "Here is what I found."
_THANKS = ("Thanks!", "Thank you, that is all.", "Great, thanks", "Perfect", "OK", "Bye", "I'll take it.")
_OFF_TOPIC = (
    *("Hello", "Hi there!", "Good morning", "Help", "What can you do?", "Who are you?", "How are you?", "?"),
    *("How much is it?", "When will my order arrive?", "Can I return it?", "Where is the shop?", "Do you deliver?"),
)
_LINKS = ("for", "in", "with", "")
_ORDINALS = ("first 1st one", "second 2nd two", "third 3rd three", "fourth 4th four", "fifth 5th five")


class OwnWording(Wording):
    """Replies name no kind or colour, so that they stay true whichever products the search then finds."""

    def request(self, kind: str, wanted: Mapping[str, str]) -> Words:
        return self._say(_REQUESTS, thing=self._asked_for(kind, wanted)), _OFFER

    def browse(self, kinds: Sequence[str]) -> Words:
        return self.request(" or ".join(sorted(set(kinds))), {})

    def named(self, words: Sequence[str]) -> Words:
        article = self.rng.choice(("", "", "a ", "the "))
        return self._say(_REQUESTS, thing=article + " ".join(words)), _OFFER

    def change(self, key: str, value: str) -> Words:
        return self._say(_CHANGES + _CHANGES_BY_KEY, key=self.key_names[key], value=value), _OFFER

    def alike(self, place: int, shown: int) -> Words:
        return self._say(_ALIKE, place=self._place(place, shown)), _OFFER

    def more(self) -> Words:
        return self._say(_MORE), _OFFER

    def chat(self) -> Words:
        if (draw := self.rng.random()) < 0.3:
            return self._say(_THANKS), "You are welcome."
        letters = (
            "".join(self.rng.choices("abcdefghijklmnopqrstuvwxyz", k=8)) for _ in range(self.rng.choice((1, 1, 2, 3)))
        )
        said = self._say(_OFF_TOPIC) if draw < 0.6 else " ".join(letters)
        return said, "I can help you find products. Tell me what you are looking for."

    def _offer(self, kind: str, attributes: Mapping[str, str]) -> str:
        return _OFFER

    def _asked_for(self, kind: str, wanted: Mapping[str, str]) -> str:
        """The values in any order, before the kind or after it: "red shirts for men", "men's shirt in red"."""
        before, after = [], []
        for key in self.rng.sample(list(wanted), len(wanted)):
            if re.fullmatch(r"[^\W\d]+( [^\W\d]+)*", wanted[key]) and self.rng.random() < 0.6:
                before.append(wanted[key])
            else:
                after += [self.rng.choice([*_LINKS, f"with {self.key_names[key]}"]), wanted[key]]
        return " ".join(filter(None, [self.rng.choice(("", "", "a", "some", "any")), *before, kind, *after]))

    def _place(self, place: int, shown: int) -> str:
        ordinal, figure, number = _ORDINALS[place].split()
        names = [f"the {ordinal} one", f"the {ordinal}", f"the {figure} one", f"number {number}", f"number {place + 1}"]
        return self.rng.choice(names + ["the last one"] * 2 * (place == shown - 1))
