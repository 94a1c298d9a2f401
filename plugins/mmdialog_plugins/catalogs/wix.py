"""Reads the export of Wix Stores, in which a product's row is followed by those of its variants and photos."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from mmdialog import Findings, Item, Variant
from mmdialog.data import is_url, normalise_label
from mmdialog_plugins.catalogs.cells import distinct_labels, plain_text
from mmdialog_plugins.catalogs.exports import Export
from mmdialog_plugins.catalogs.exports.labels import attributes_of, main_path, options_of
from mmdialog_plugins.catalogs.exports.rows import Row, Rows
from mmdialog_plugins.catalogs.tables import Table

_MEDIA_HOST = "https://static.wixstatic.com/media/"
_SWATCH = re.compile(r"^(#\w+|rgba?\(.*?\)):", re.I)
_IN_STOCK = {"instock": True, "outofstock": False, "in stock": True, "out of stock": False}
_IS_PERCENT = {"percent": True, "amount": False}
_OPTION = ("productoptionname1", "productoptiondescription1")
_INFO = ("additionalinfotitle1", "additionalinfodescription1")


class WixExport(Export):
    """The product export of Wix Stores, from the older or the newer catalog."""

    class Options(Export.Options):
        type: Literal["wix"] = "wix"

    signatures = [
        {"handleid", "fieldtype"},
        {"handle", "fieldtype"},
        {"name", "productimageurl", "ribbon", "discountmode"},
    ]
    required = ("name",)
    columns = (
        *("handleid", "fieldtype", "name", "description", "productimageurl", "sku"),
        *("collection", "categoryslugs", "primarycategoryslug"),
        *("ribbon", "brand", "price", "strikethroughprice", "surcharge", "discountmode", "discountvalue", "visible"),
        *("inventory", "preorderenabled", *_OPTION, *_INFO),
    )

    def records(
        self, table: Table, columns: dict[str, str], findings: Findings
    ) -> Iterator[tuple[int, dict[str, str]]]:
        """Shops delete the first two columns, which mean nothing to them."""
        for number, cells in super().records(table, columns, findings):
            if "handleid" not in cells and not cells["name"]:
                raise table.error(number, "the 'name' cell is empty. Fill it, or remove the row.")
            yield number, {"handleid": cells.get("sku") or cells["name"], "fieldtype": "Product"} | cells

    def read(self, rows: Rows) -> Iterator[Item]:
        for handle, own in rows.grouped_by("handleid").items():
            kinds: dict[str, list[Row]] = {"product": [], "variant": [], "media": []}
            for row in own:
                if (kind := row["fieldtype"].lower()) not in kinds:
                    raise rows.error(row, f"the fieldType '{row['fieldtype']}' is not Product, Variant or Media.")
                kinds[kind].append(row)
            if len(products := kinds["product"]) > 1:
                raise rows.error(products[1], f"another product has the handle '{handle}'. Change one.")
            if not products:
                rows.count_orphan(handle)
            elif rows.says(products[0], "visible") is False:
                rows.count_hidden(handle)
            else:
                yield _product(rows, products[0], kinds["variant"], kinds["media"])


def _product(rows: Rows, product: Row, variant_rows: list[Row], media: list[Row]) -> Item:
    slugs = f"{product['primarycategoryslug']};{product['categoryslugs']}".replace("-", " ")
    taxonomy, others = main_path([each] for each in distinct_labels(f"{product['collection']};{slugs}".split(";")))
    choices = [(name, _choice(each)) for name, values in product.numbered(*_OPTION) for each in values.split(";")]
    photo = next((row["productimageurl"].split(";")[0] for row in [product, *media] if row["productimageurl"]), "")
    item = Item(
        id=product["handleid"],
        title=product["name"],
        taxonomy=taxonomy,
        attributes=attributes_of([*choices, ("brand", product["brand"])]),
        photo=photo if is_url(photo) or not photo else _MEDIA_HOST + photo,
        tags=distinct_labels([product["ribbon"], *others]),
        details=plain_text(" ".join([product["description"], *map(" ".join, product.numbered(*_INFO))])),
    )
    own = _variant(rows, product, product)
    variants = [_variant(rows, product, row) for row in variant_rows if rows.says(row, "visible") is not False]
    if variant_rows and not variants:
        own = replace(own, in_stock=False)
    return rows.product(item, own, variants)


def _choice(cell: str) -> str:
    return _SWATCH.sub("", normalise_label(cell))


def _variant(rows: Rows, product: Row, row: Row) -> Variant:
    chosen = product.numbered(*_OPTION, others_from=row)
    stated = _in_stock(rows, row)
    return replace(
        _offer(rows, product, row),
        id=row["sku"],
        options=options_of((name, _choice(value)) for name, value in chosen),
        in_stock=_in_stock(rows, product) if stated is None else stated,
    )


def _offer(rows: Rows, product: Row, row: Row) -> Variant:
    """The older catalog has one price, a surcharge for each variant and a discount on their sum."""
    priced = row if row["price"] else product
    price, discount = rows.number(priced["price"]), rows.number(product["discountvalue"]) or 0
    if price is None or priced["strikethroughprice"]:
        return rows.struck_offer(row, priced["price"], priced["strikethroughprice"])
    price += rows.number(row["surcharge"]) or 0
    if discount and rows.says(product, "discountmode", _IS_PERCENT):
        discount = price - round(price * (1 - discount / 100), 2)
    return rows.offer(row, rows.written(price), rows.written(price - discount))


def _in_stock(rows: Rows, row: Row) -> bool | None:
    if rows.says(row, "preorderenabled"):
        return True
    quantity = rows.number(row["inventory"])
    return rows.says(row, "inventory", _IN_STOCK) if quantity is None else quantity > 0
