import pytest

import mmdialog
from mmdialog import Example, UserError
from mmdialog.experiments.controls import shuffled
from tests.tiny import system, user

EXAMPLES = [
    Example((user(f"q{n}", images=[f"{n}.jpg"]),), system(f"a{n}"), streams={"audio": f"a{n}", "video": f"v{n}"})
    for n in range(6)
]
PARTS = {
    "contexts": lambda each: each.turns[0].text,
    "photos": lambda each: each.turns[0].images,
    "audio": lambda each: each.streams["audio"],
}


@pytest.mark.parametrize("what", PARTS)
def test_every_example_gets_anothers_part_and_keeps_its_target(what):
    swapped, part = shuffled(EXAMPLES, what, seed=1), PARTS[what]
    assert sorted(map(part, swapped)) == sorted(map(part, EXAMPLES))
    for old, new in zip(EXAMPLES, swapped, strict=True):
        assert part(old) != part(new)
        assert old.target == new.target
        assert (old.streams["video"] == new.streams["video"]) == (what != "contexts")


def test_a_control_says_so_and_a_mistyped_one_is_refused(avsd_run):
    assert "This is a control" in mmdialog.evaluate(avsd_run.folder, ["test.shuffle=audio"]).metrics.notes[-1]
    with pytest.raises(UserError, match="Did you mean 'audio'"):
        mmdialog.evaluate(avsd_run.folder, ["test.shuffle=adio"])


def test_a_shuffled_clip_takes_its_transcript_and_streams_along():
    examples = [Example((), system(name), {"speech": name}, {"motion": name}, clip=name) for name in "aabc"]
    for before, after in zip(examples, shuffled(examples, "clips", 1), strict=True):
        assert after.clip == after.texts["speech"] == after.streams["motion"] != before.clip == after.target.text
