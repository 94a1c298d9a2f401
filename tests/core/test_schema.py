import json

import pytest
import yaml
from click.testing import CliRunner
from jsonschema import Draft202012Validator

from mmdialog import load_recipe
from mmdialog.cli import main
from tests.tiny import NEEDED


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(CliRunner().invoke(main, ["schema"]).output)
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


def test_every_shipped_recipe_fits_as_written_and_as_resolved(validator, registry):
    for name, file in registry.recipes.items():
        validator.validate(yaml.safe_load(file.read_text(encoding="utf-8")))
        validator.validate(load_recipe(name, NEEDED.get(name, []), registry).as_data())


@pytest.mark.parametrize(
    "recipe",
    [
        "train: {epoks: 3}",
        "train: {epochs: many}",
        "data: {type: shop, protocol: dstc99}",
        "model: {context: {type: transformer}}",
        "model: {context: {type: rnn, factor: 2}}",
        "model: {context: {widht: 2}}",
        "model: {utterance: {encoders: {item: {type: taxonomy_tree, scorer: {type: mfb, factor: 0}}}}}",
        "test: {metrics: [blue]}",
    ],
)
def test_mistakes_do_not_fit(validator, recipe):
    assert not validator.is_valid(yaml.safe_load(recipe))
