"""Draws the pairs to judge from two runs' predictions and their test data."""

from collections.abc import Sequence
from pathlib import Path

from mmdialog.core.dialog import Example, Item
from mmdialog.core.errors import UserError
from mmdialog.core.reader import Reader
from mmdialog.core.recipe import Recipe
from mmdialog.core.registry import Registry
from mmdialog.data.cache import digest
from mmdialog.data.store import Store, open_store
from mmdialog.experiments.evaluating import references_of
from mmdialog.judging.identity import identify
from mmdialog.judging.records import Card, Message, Pair, Sample
from mmdialog.runs.folder import RunFolder
from mmdialog.runs.predictions import Prediction, read_predictions
from mmdialog.runs.shown_photos import ShownPhotos, is_own


def draw_sample(
    paths: Sequence[Path], size: int, seed: int, registry: Registry, photo_folders: Sequence[Path] = ()
) -> tuple[Sample, dict[str, str]]:
    """The sample, which is the same for either order of the runs, and the file of each photo that may be shown."""
    ordered = sorted(zip(identify(paths), paths, strict=True), key=lambda run: (run[0].predictions, run[0].name))
    (first, _), (second, _) = ordered
    runs = [RunFolder(path) for _, path in ordered]
    recipes = [run.recipe(registry) for run in runs]
    store, data = _test_data(runs, recipes, registry)
    photos = ShownPhotos(runs, photo_folders, of_own_data=is_own(data))
    predictions = [{each.id: each for each in read_predictions(run)} for run in runs]
    both_write = all(recipe.scores_texts for recipe in recipes)

    # Digests stand in for a random generator, whose stream may change between versions of a library.
    builder, pairs = _PairBuilder(both_write, seed, photos), list[Pair]()
    for example in sorted(store.examples("test"), key=lambda each: digest([seed, "order", each.id])):
        replies = [each[example.id] for each in predictions if example.id in each]
        if len(replies) == 2 and (pair := builder.pair(example, replies)):
            pairs.append(pair)
        if len(pairs) == size:
            break
    if not pairs:
        raise UserError(
            f"{paths[0]} and {paths[1]} have no replies to compare. Name two runs that both write text, "
            "or that both rank the same products."
        )
    if all(pair.is_identical for pair in pairs):
        advice = "Raise --sample, or name runs that differ." if len(pairs) == size else "Name two runs that differ."
        raise UserError(f"{paths[0]} and {paths[1]} gave identical replies in all {len(pairs):,} pairs. {advice}")
    photos.warn_of_withheld()
    fingerprints = _tested_on(store.manifest.fingerprints)
    layout = [(pair.id, pair.swapped) for pair in pairs]
    sample_id = digest([first.predictions, second.predictions, fingerprints, seed, layout])
    return Sample(id=sample_id, runs=(first, second), fingerprints=fingerprints, seed=seed, pairs=pairs), builder.files


def _tested_on(fingerprints: dict[str, str]) -> dict[str, str]:
    return {part: fingerprints[part] for part in ("test", "catalog")}


def _test_data(
    runs: Sequence[RunFolder], recipes: Sequence[Recipe], registry: Registry
) -> tuple[Store, Reader.Options]:
    for run, recipe in zip(runs, recipes, strict=True):
        if recipe.test.split != "test":
            raise UserError(f"{run.path} answered the validation split. Judging needs runs with test.split=test.")
    first, second = (_tested_on(run.info().fingerprints) for run in runs)
    if first != second:
        what = "test dialogs" if first["test"] != second["test"] else "catalogs"
        raise UserError(
            f"{runs[0].path} and {runs[1].path} were tested on different data: their {what} differ. "
            "Name two runs with the same `data` settings."
        )
    problems = []
    # Either run's copy of the data will do, but the user's own has no photo withheld.
    for run, recipe in sorted(zip(runs, recipes, strict=True), key=lambda each: not is_own(each[1].data)):
        try:
            store = open_store(recipe.data, registry)
        except UserError as error:
            problems.append(str(error))
            continue
        if _tested_on(store.manifest.fingerprints) == first:
            return store, recipe.data
        problems.append(
            f"{run.recipe_file}: the test data or catalog named here has changed since the run was tested. "
            "Restore it, or make both runs anew."
        )
    raise UserError(problems[0])


class _PairBuilder:
    """Builds pairs, and notes the file of each photo in them."""

    def __init__(self, both_write: bool, seed: int, photos: ShownPhotos) -> None:
        self._both_write, self._seed, self._photos = both_write, seed, photos
        self.files: dict[str, str] = {}

    def pair(self, example: Example, predictions: Sequence[Prediction]) -> Pair | None:
        # A kind of reply that only one run can give would give that run away.
        with_text = self._both_write and bool(references_of(example))
        candidates, others = ({item.id for item in each.items} for each in predictions)
        with_product = bool(candidates) and candidates == others
        if not with_text and not with_product:
            return None
        first, second = (
            Message(
                speaker="system",
                text=each.text if with_text else "",
                cards=[self._product(example.product(each.items[0].id))] if with_product else [],
            )
            for each in predictions
        )
        return Pair(
            id=example.id,
            texts=dict(example.texts),
            context=[self._turn(example, position) for position in range(len(example.turns))],
            replies=(first, second),
            swapped=int(digest([self._seed, "side", example.id]), 16) % 2 == 1,
        )

    def _turn(self, example: Example, position: int) -> Message:
        turn = example.turns[position]
        photos = [
            Card(
                caption="Own photo",
                photo=self._photo(f"image:{example.dialog_id}:{position}:{number}", Item(photo=file)),
            )
            for number, file in enumerate(turn.images)
        ]
        products = [self._product(example.product(each), number) for number, each in enumerate(turn.items, 1)]
        return Message(speaker=turn.speaker, text=turn.text, cards=photos + products)

    def _product(self, item: Item, number: int | None = None) -> Card:
        attributes = {"category": " > ".join(item.taxonomy), "price": item.price, **item.attributes}
        return Card(
            caption=item.title or item.id,
            photo=self._photo(f"product:{item.id}", item),
            number=number,
            attributes={key: value for key, value in attributes.items() if value},
        )

    def _photo(self, name: str, item: Item) -> str:
        if file := self._photos.file_of(item):
            self.files[name] = file
        return name if item.photo else ""
