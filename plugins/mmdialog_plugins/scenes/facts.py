"""What can be true of a scene, and the words in which it is asked and answered."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Fact:
    stream: str
    when: Literal["early", "late", "any time"]
    values: tuple[str, ...]
    answer: str
    questions: tuple[str, ...]


_ROOMS = ("kitchen", "bedroom", "hallway", "garage", "bathroom", "office", "basement", "pantry")
_COLOURS = ("red", "blue", "green", "yellow", "black", "white", "grey", "purple")
_ACTIONS = ("walk", "sit", "jump", "wave", "stretch", "kneel", "dance", "sweep")
_SOUNDS = ("music", "laughter", "barking", "coughing", "knocking", "ringing", "singing", "whistling")

FACTS = (
    Fact(
        "appearance",
        "any time",
        _ROOMS,
        "they are in the {} .",
        (
            "what room is the person in ?",
            "where does the video take place ?",
            "which room is this ?",
            "can you tell where they are ?",
            "what part of the house do you see ?",
        ),
    ),
    Fact(
        "appearance",
        "any time",
        _COLOURS,
        "their shirt is {} .",
        (
            "what colour is their shirt ?",
            "what is the person wearing ?",
            "how are they dressed ?",
            "can you tell the colour of their clothes ?",
            "what kind of top do they have on ?",
        ),
    ),
    Fact(
        "motion",
        "early",
        _ACTIONS,
        "at the start they {} .",
        (
            "what does the person do first ?",
            "what are they doing at the start ?",
            "how do they move when the video begins ?",
            "what is their first action ?",
            "at the beginning , what do they do ?",
        ),
    ),
    Fact(
        "motion",
        "late",
        _ACTIONS,
        "at the end they {} .",
        (
            "what does the person do last ?",
            "what are they doing at the end ?",
            "how do they move when the video ends ?",
            "what is their final action ?",
            "before it finishes , what do they do ?",
        ),
    ),
    Fact(
        "audio",
        "early",
        _SOUNDS,
        "the first sound is {} .",
        (
            "what do you hear first ?",
            "what sound is there at the start ?",
            "is there any noise when the video begins ?",
            "what is the first sound ?",
            "at the beginning , what can you hear ?",
        ),
    ),
    Fact(
        "audio",
        "late",
        _SOUNDS,
        "the last sound is {} .",
        (
            "what do you hear last ?",
            "what sound is there at the end ?",
            "is there any noise when the video ends ?",
            "what is the final sound ?",
            "before it finishes , what can you hear ?",
        ),
    ),
)

CAPTIONS = (
    "a person is at home .",
    "someone spends a moment indoors .",
    "a short clip of one person in a house .",
    "one person is filmed going about their day .",
)
"""They hold for every scene, so they give no answer away."""
