"""The price and the stock of each kind of Magento product."""

from collections.abc import Callable
from dataclasses import replace

from mmdialog import Variant
from mmdialog_plugins.catalogs.exports.rows import YES_NO, Row, Rows
from mmdialog_plugins.catalogs.magento.entries import listed_pairs

_IN_STOCK = YES_NO | {"in stock": True, "out of stock": False}
_COMPOSITE = ("configurable", "grouped", "bundle")


def of(rows: Rows, row: Row) -> Variant:
    return replace(_dated(rows, row, row["price"], row["special_price"]), id=row["sku"], in_stock=in_stock(rows, row))


def with_surcharges(rows: Rows, parent: Row, surcharges: list[str]) -> Variant:
    """Magento 1 ignores a variant's own price, and adds to its parent's."""

    def raised(text: str) -> str:
        price = rows.number(text)
        return "" if price is None else rows.written(price + sum(_amount(rows, each, price) for each in surcharges))

    return _dated(rows, parent, raised(parent["price"]), raised(parent["special_price"]))


def of_bundle(rows: Rows, row: Row, enabled_row: Callable[[str], Row | None]) -> Variant:
    """The least that its required parts cost. Its special price is a percentage of that."""
    is_fixed = row["bundle_price_type"].lower() == "fixed"
    base = (rows.number(row["price"]) or 0) if is_fixed else 0
    costs: dict[str, list[float]] = {}
    for part in (Row(row.number, dict(pairs)) for pairs in listed_pairs(row["bundle_values"])):
        if part["required"] != "1":
            continue
        choices, quantity = costs.setdefault(part["name"], []), rows.number(part["default_qty"]) or 1
        if is_fixed:
            unit = "%" if part["price_type"] == "percent" else ""
            choices.append(quantity * _amount(rows, part["price"] + unit, base))
        elif member := enabled_row(part["sku"]):
            choices.append(quantity * (rows.number(member["price"]) or 0))
    if not all(costs.values()) or not (price := base + sum(map(min, costs.values()))):
        return Variant(in_stock=in_stock(rows, row))
    special = rows.written(_amount(rows, f"{row['special_price']}%", price)) if row["special_price"] else ""
    return replace(_dated(rows, row, rows.written(price), special), in_stock=in_stock(rows, row))


def in_stock(rows: Rows, row: Row) -> bool | None:
    if rows.says(row, "manage_stock") is False and rows.says(row, "use_config_manage_stock") is False:
        return True
    stated, quantity = rows.says(row, "is_in_stock", _IN_STOCK), rows.number(row["qty"])
    if stated is None and quantity is not None and row["product_type"].lower() not in _COMPOSITE:
        return quantity > 0
    return stated


def _dated(rows: Rows, row: Row, price: str, special: str) -> Variant:
    return rows.offer(row, price, special, row["special_price_from_date"], row["special_price_to_date"])


def _amount(rows: Rows, text: str, whole: float) -> float:
    """ "5" is 5, and "5%" is that share of `whole`."""
    number = rows.number(text.removesuffix("%")) or 0
    return round(whole * number / 100, 2) if text.endswith("%") else number
