"""The contracts of parsers, retrievers, writers, catalog formats and extractors."""

from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import numpy as np
import torch

from mmdialog.assistant.steps import Resources
from mmdialog.assistant.trained_model import Query
from mmdialog.core.decoders import DecodeOptions
from mmdialog.core.dialog import Example, Item, Turn
from mmdialog.core.extractor import Stills
from mmdialog.core.findings import Findings
from mmdialog.core.registry import Registry
from mmdialog.core.request import Intent, Request
from mmdialog.data.catalog import Catalog
from mmdialog.data.catalog_options import CatalogOptions
from mmdialog.data.dialog_files import DialogFiles
from mmdialog.nn.tensors import load_tensors, save_tensors
from mmdialog.testing.samples import TEXTS, Samples


def resources_for(samples: Samples, registry: Registry) -> Resources:
    Catalog.write(samples.folder, samples.training_products())
    return Resources(registry, Catalog(samples.folder), DecodeOptions(), {})


def _queries(catalog: Catalog, samples: Samples) -> list[Query]:
    """Each has an earlier search, and the last has a photo and no words."""
    before = Turn(speaker="user", text="a coat"), Turn(speaker="system", items=tuple(catalog)[:2])
    turns = [Turn(speaker="user", text=text) for text in (*TEXTS, "xyzzy 你好 👍")]
    turns.append(Turn(speaker="user", images=(samples.items[-1].photo,)))
    return [
        Query(Example((*before, turn), catalog=catalog), Request(text=turn.text, photos=turn.images), row)
        for row, turn in enumerate(turns)
    ]


def check_step(options: Any, resources: Resources, samples: Samples) -> None:
    queries = _queries(resources.catalog, samples)
    if resources.model:
        resources.model.begin([query.example for query in queries])
    if options.kind == "retriever":
        _check_retriever(
            options, replace(resources, assets=resources.build(options).fit(samples)), queries, samples.folder
        )
    else:
        {"parser": _check_parser, "writer": _check_writer}[options.kind](resources.build(options), queries)


def _check_parser(parser: Any, queries: list[Query]) -> None:
    requests = [parser.parse(query.example) for query in queries]
    for query, request in zip(queries[::-1], requests[::-1], strict=True):
        assert isinstance(request, Request), "widths: `parse` must return a Request"
        assert request.intent in get_args(Intent), f"widths: '{request.intent}' is no intent"
        assert set(request.points_at) <= set(query.example.turns[1].items), "widths: it points at no shown product"
        assert parser.parse(query.example) == request, "batch independence: a request depends on earlier dialogs"


def _check_retriever(options: Any, resources: Resources, queries: list[Query], folder: Path) -> None:
    retriever = resources.build(options)
    index = retriever.index()
    assert all(map(torch.is_tensor, index.values())), "save and load: an index holds tensors only"
    scores, shape = retriever.scores(index, queries), (len(queries), len(resources.catalog))
    is_table = torch.is_tensor(scores) and scores.is_floating_point() and scores.shape == shape
    assert is_table, f"widths: the scores must be a float tensor of (queries, products), here {shape}"
    assert (scores < torch.inf).all(), "widths: a score is NaN or +inf"
    alone = torch.cat([retriever.scores(index, [query]) for query in queries])
    assert torch.allclose(alone, scores, atol=1e-4), "batch independence: a query's scores depend on the others"
    save_tensors(folder / "index.safetensors", index)
    again = resources.build(options).scores(load_tensors(folder / "index.safetensors")[0], queries)
    assert torch.allclose(again, scores, atol=1e-4), "save and load: some state is not in the index"


def _check_writer(writer: Any, queries: list[Query]) -> None:
    products = [*writer.catalog.products(), Item("bare")]
    found = [products[len(products) - row :] if row <= len(products) else [] for row in range(len(queries))]
    for intent in get_args(Intent):
        asked = [replace(query, request=replace(query.request, intent=intent)) for query in queries]
        texts = writer.write(asked, found)
        assert [type(each) for each in texts] == [str] * len(asked), "widths: `write` must give a text for each query"
        alone = [writer.write([query], [own])[0] for query, own in zip(asked, found, strict=True)]
        assert alone == texts, "batch independence: a text depends on the other queries or on chance"


def check_catalog_format(component: Any, options: Any, sample: CatalogOptions, samples: Samples) -> None:
    reader = component(options)
    (table := samples.folder / "other.csv").write_text("id,name\n1,A coat\n", encoding="utf-8")
    for other in (table, Path(samples.items[0].photo)):
        assert not reader.recognises(CatalogOptions(path=other)), f"recognition: it claims a plain {other.suffix} file"
    assert reader.reads_columns or reader.recognises(sample), "recognition: it does not recognise the sample"
    products = list(reader.products(sample, Findings()))
    assert products and all(isinstance(each, Item) for each in products), "widths: `products` must give Items"
    ids = {each.id for each in products if each.id and isinstance(each.id, str)}
    assert len(ids) == len(products), "widths: ids must be distinct strings, and not empty"
    Catalog.write(samples.folder, [replace(each, photo="") for each in products])
    kept = [
        replace(each, photo=own.photo) for each, own in zip(Catalog(samples.folder).products(), products, strict=True)
    ]
    assert kept == products, "save and load: a field of an Item has another type than it should"
    assert list(reader.products(sample, Findings())) == products, "save and load: reading twice gave other products"


def check_dialog_format(options: Any, registry: Registry, sample: Path, samples: Samples) -> None:
    files = DialogFiles(registry=registry)
    reader = registry.build(options, files)
    (own := samples.folder / "own.jsonl").write_text('{"turns": []}', encoding="utf-8")
    assert reader.rows(own, "test") is None, "recognition: it claims a plain .jsonl file"
    assert not any(map(reader.recognises, [{"turns": []}, {}, "a text", None])), "recognition: it claims any record"
    first = next(iter(files.rows(sample, "test")))
    is_its_own = reader.rows(sample, "test") is not None or reader.recognises(first.value)
    assert is_its_own, "recognition: it does not recognise the sample"
    dialogs = list(files.read(sample))
    assert dialogs and len({each.id for each in dialogs}) == len(dialogs), "widths: dialogs must have distinct ids"
    assert list(files.read(sample)) == dialogs, "save and load: reading twice gave other dialogs"


def check_extractor(component: Any, options: Any, sample: Path, samples: Samples) -> None:
    component.save_weights(options, weights := samples.folder / "extractor.safetensors")
    extractor = component(options, weights, "cpu")
    made = extractor.extract(sample)
    if component.makes == "stream":
        is_stream = isinstance(made, np.ndarray) and made.dtype == np.float32 and made.ndim == 2 and made.size
        assert is_stream and np.isfinite(made).all(), (
            "widths: the sample must give a finite float32 array of (time, width)"
        )
    else:
        expected = {"text": str, "stills": Stills}[component.makes]
        assert isinstance(made, expected) and made, (
            f"widths: the sample must give the {component.makes} that it `makes`"
        )
    assert _are_equal(extractor.extract(sample), made), "batch independence: a clip's result depends on earlier clips"
    again = component(options, weights, "cpu").extract(sample)
    assert _are_equal(again, made), "save and load: some state is in neither the options nor the weights"


def _are_equal(one: Any, other: Any) -> bool:
    pairs: Any = zip(one, other, strict=True) if isinstance(one, Stills) else [(one, other)]
    return all(np.array_equal(*pair) for pair in pairs)
