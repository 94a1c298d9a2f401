import pytest
import torch
from PIL import Image
from torch.testing import assert_close

from mmdialog import UserError
from mmdialog.nn import Backbone, BackboneOptions
from tests.tiny import ITEM, model_and_store, setup_for


@pytest.mark.parametrize(
    "name", ["test_resnet", "test_convnext", "test_efficientnet", "test_vit", "swin_tiny_patch4_window7_224"]
)
def test_any_kind_of_timm_model_gives_channel_first_maps(name, tmp_path):
    Image.new("RGB", (20, 30), "red").save(tmp_path / "red.png")
    backbone = Backbone(BackboneOptions(backbone=name, pretrained=False, size=64), setup_for())
    maps = backbone(backbone.collate([str(tmp_path / "red.png")] * 2))
    assert maps.shape == (2, *backbone.shape)
    assert backbone.shape[0] == backbone.network.feature_info.channels()[0]


def test_a_stage_that_the_model_lacks_is_refused():
    with pytest.raises(UserError, match="has no stage 9"):
        Backbone(BackboneOptions(backbone="test_resnet", pretrained=False, stage=9), setup_for())


def test_frozen_features_are_cached_for_their_own_weights_only(tiny_shop):
    model, store = model_and_store("umd", [*tiny_shop, f"{ITEM}.frozen=true"])
    backbone = model.train().utterance.slots[1].encoder.backbone
    files = [store.catalog["boot-red"].photo, store.catalog["coat-blue"].photo]
    assert not backbone.network.training
    before = backbone.collate(files)
    assert_close(before, torch.from_numpy(backbone._compute_rows(files)))
    next(backbone.parameters()).mul_(-1)
    backbone.prepare(store)
    assert not torch.allclose(before, backbone.collate(files))
