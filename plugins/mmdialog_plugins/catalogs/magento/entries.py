"""Gathers the rows of each SKU in a Magento export, and unpacks the lists in their cells."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import unescape

from mmdialog.data import normalise_label
from mmdialog_plugins.catalogs.exports.rows import Row, Rows

ATTRIBUTE = "attribute"
"""What a file of headers lists the public attributes under."""

_PAIR = re.compile(r'(\w+)=((?:"(?:[^"]|"")*"\|?)+(?=,|$)|.*?(?=,\w+=|$))')
_NOT_OPTIONS = {"sku", "price", "default", "display", "image"}
_SYSTEM_ATTRIBUTE = re.compile(r"(has|required)_options|quantity_and_stock_status|shipment_type|links_.*|cost")
_MAIN_VIEWS = ("default", "admin", "")

Pairs = list[tuple[str, str]]


@dataclass
class Entry:
    row: Row
    paths: list[list[str]]
    attributes: Pairs
    members: list[str]
    """The SKUs of a grouped product."""
    variations: dict[str, Pairs] = field(default_factory=dict)
    """The options of a configurable product's variants, by their SKUs."""
    surcharges: dict[str, list[str]] = field(default_factory=dict)


def entries(rows: Rows) -> dict[str, Entry]:
    sku = view = ""
    for row in rows:
        # In Magento 1, a row without a SKU goes on with the one above.
        view = row["store_view_code"] or ("" if row["sku"] else view)
        row["sku"] = sku = row["sku"] or ("" if row["name"] and not view else sku)
        row["store_view_code"] = view
    views = {row["store_view_code"] for row in rows} - {"", "admin"}
    found = {sku: _entry(rows, own, views) for sku, own in rows.grouped_by("sku").items()}
    _adopt_by_sku(found)
    return found


def listed_pairs(cell: str) -> list[Pairs]:
    """A cell such as "sku=A,size=S|sku=B,size=M"."""
    return [_pairs(each) for each in re.split(r"\|(?=\w+=)", cell) if each]


def _pairs(text: str) -> Pairs:
    """Values may hold commas, and may be in quotes."""
    return [
        (name, value[1:-1].replace('"|"', "|").replace('""', '"') if value.startswith('"') else value)
        for name, value in _PAIR.findall(text)
    ]


def _entry(rows: Rows, own: list[Row], views: set[str]) -> Entry:
    """The values of all store views, with those that the default view overrides."""
    main = [row for view in _MAIN_VIEWS for row in own if row["store_view_code"] == view] or own[:1]
    named = [row for row in main if row["name"] and row["store_view_code"] == main[-1]["store_view_code"]]
    if other := next((row for row in named if row["name"] != named[0]["name"]), None):
        raise rows.error(
            other, f"the SKU '{other['sku']}' is already on {rows.table.unit} {named[0].number}. Change one."
        )
    row = Row(main[-1].number, {name: cell for each in reversed(main) for name, cell in each.items() if cell})
    for column in ("product_online", "visibility"):  # A shop's only view need not be named "default".
        by_view = {each["store_view_code"]: each[column] for each in own if each[column]}
        if len(overrides := {by_view.get(view, row[column]) for view in views}) == 1:
            row[column] = overrides.pop()
    coded = {code: value for each in reversed(main) for code, value in _pairs(each["additional_attributes"])}
    coded |= {name.removeprefix(f"{ATTRIBUTE} "): cell for name, cell in row.items() if name.startswith(ATTRIBUTE)}
    # The first step of a path is the root, which no shopper sees. Magento 1 gives that a column of its own.
    paths = [_path(each)[1:] for each in re.split(r",(?! )|, (?=Default Category)", row["categories"])]
    lists = [each["associated_skus"] for each in main if row["product_type"].lower() == "grouped"]
    entry = Entry(
        row,
        paths + [_path(each["_category"]) for each in own],
        list(_public(rows, coded)),
        [member.partition("=")[0].strip() for each in lists for member in each.split(",") if member],
    )
    for pairs in listed_pairs(row["configurable_variations"]):
        options = [(code.replace("_", " "), value) for code, value in pairs if code not in _NOT_OPTIONS]
        entry.variations.setdefault(dict(pairs).get("sku", ""), []).extend(options)
    for each in own:
        if sku := each["_super_products_sku"]:
            option = each["_super_attribute_code"].replace("_", " "), each["_super_attribute_option"]
            entry.variations.setdefault(sku, []).append(option)
            entry.surcharges.setdefault(sku, []).append(each["_super_attribute_price_corr"])
    return entry


def _path(text: str) -> list[str]:
    steps = (normalise_label(unescape(step.replace("\\/", "/"))) for step in re.split(r"(?<!\\)/", text))
    return list(filter(None, steps))


def _public(rows: Rows, coded: dict[str, str]) -> Iterator[tuple[str, str]]:
    """The export does not say which attributes the shop shows, and some hold costs, suppliers or notes."""
    for code, values in coded.items():
        if meaning := {ATTRIBUTE: code.replace("_", " "), "brand": "brand"}.get(rows.header.meaning(code)):
            yield from ((meaning, each) for each in values.split("|"))
        elif not _SYSTEM_ATTRIBUTE.fullmatch(code):
            rows.findings.count("attribute values left out, unless `catalog.headers` lists them as `attribute`", code)


def _adopt_by_sku(found: dict[str, Entry]) -> None:
    """If a configurable product lists no variants, they are those whose SKUs Magento made from its own: "TEE-Red"."""
    taken = {sku for entry in found.values() for sku in entry.variations}
    childless = {
        sku
        for sku, entry in found.items()
        if entry.row["product_type"].lower() == "configurable" and not entry.variations
    }
    for sku, child in found.items():
        starts = (sku[: dash.start()] for dash in reversed(list(re.finditer("-", sku))))
        parent = next((found[start] for start in starts if start in childless), None)
        if parent and sku not in taken and sku not in childless:
            names = [name for name, _ in child.attributes]
            single = [pair for pair in child.attributes if names.count(pair[0]) == 1]
            parent.variations[sku] = [pair for pair in single if pair not in parent.attributes]
