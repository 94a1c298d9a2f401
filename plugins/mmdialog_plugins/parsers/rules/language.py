"""The word lists of english.yaml, ready for look-up."""

import re
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from mmdialog.data import located_spellings, plain_characters, word_keys

Phrase = tuple[str, ...]


class Language:
    def __init__(self, file: Path) -> None:
        lists: dict[str, Any] = yaml.load(file.read_bytes(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        self.cues: defaultdict[Phrase, set[str]] = defaultdict(set)
        """What each phrase can mean: a name under `cues`, or another list's name and a key, as in "places:2"."""
        for section in ("cues", "small_talk", "bare_small_talk", "places", "topics", "shop_topics"):
            for name, listed in lists[section].items():
                for each in phrases_in(listed):
                    self.cues[phrase_of(each)].add(name if section == "cues" else f"{section}:{name}")
        self.signs: dict[str, str] = lists["signs"]
        self.keys: dict[str, list[str]] = {kind: phrases_in(listed) for kind, listed in lists["keys"].items()}
        self.values = {kind: [phrases_in(each) for each in groups] for kind, groups in lists["values"].items()}
        self.families = {each: name for name, listed in lists["families"].items() for each in phrases_in(listed)}
        self.before_a_place = phrases_in(lists["before_a_place"])
        self.synonyms = [phrases_in(each) for each in lists["synonyms"]]
        near = [*self.synonyms, *map(phrases_in, lists["near_synonyms"])]
        self.alternatives = {word_keys(name): names for names in near for name in names}
        self.measures = [{unit: float(size) for unit, size in each.items()} for each in lists["measures"]]
        self.prices = {name: phrases_in(listed) for name, listed in lists["prices"].items()}
        self.words = {word for phrase in self.cues for word in phrase}
        self.words |= {word for each in self.prices.values() for phrase in each for word in phrase_of(phrase)}

    def kind_of(self, key: str) -> str:
        """The kind of an attribute, such as colour for "baseColour". Any other attribute is of its own kind."""
        letters, last = re.sub(r"[\W\d_]", "", key), word_keys(key)[-1:]
        for kind, names in self.keys.items():
            if any(letters.endswith(name) if len(name) > 3 else last == (name,) for name in names):
                return kind
        return key


@cache
def english() -> Language:
    return Language(Path(__file__).with_name("english.yaml"))


def phrases_in(listed: str) -> list[str]:
    return [each.strip() for each in listed.split(", ")]


def phrase_of(text: str) -> Phrase:
    """Its words as they are typed, less apostrophes."""
    plain = plain_characters(text)
    return tuple(plain[start:end].replace("'", "") for _, (start, end) in located_spellings(plain))
