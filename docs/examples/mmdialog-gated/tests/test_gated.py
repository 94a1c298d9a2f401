from mmdialog_gated import GatedFusion

import mmdialog
from mmdialog.testing import check_component


def test_it_keeps_a_fusions_contracts():
    check_component(GatedFusion, width=8)


def test_its_recipe_is_installed_and_keeps_umds_width():
    registry = mmdialog.load_registry()
    gated, umd = (mmdialog.load_recipe(name, [], registry).model.utterance.fusion for name in ("umd-gated", "umd"))
    assert (gated.type, gated.width) == ("gated", umd.width)
