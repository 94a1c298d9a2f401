import pytest

import mmdialog
from mmdialog import Request
from mmdialog_plugins.retrievers.unsold import doubt


@pytest.fixture(scope="module")
def words(shop_of):
    run = shop_of("id,name\n1,Rain jacket\n2,Hiking boot", {"id": "id", "title": "name"})
    return mmdialog.load(run).search.retriever.resources.words


@pytest.mark.parametrize(
    ("text", "expected"),
    [("rain off", 0), ("rain out", 0), ("rain away", 0), ("mosquitoes away", 1), ("rain barrel", 1)],
)
def test_a_verbs_particle_is_not_taken_for_the_thing_asked_for(words, text, expected):
    assert doubt(Request(text=text), words) == expected
