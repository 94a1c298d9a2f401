"""A later table may be saved in another way than the one that the run was made from."""

import json

import pytest
from click.testing import CliRunner

import mmdialog
from mmdialog.cli import main

RUSSIAN = "id,name\n1,Красная шапка\n2,Синее пальто для зимы\n"
SPANISH = "id,name\n1,Gorra de niño\n2,Pantalón de algodón\n"
SHOPIFY = "Handle,Title,Published,Variant Price\nhat,Hat,true,5\ncap,Cap,false,6\n"


@pytest.fixture
def swap(tmp_path):
    """Makes a run from a first table, and gives a function that swaps in another."""

    def from_first(content, **keys):
        (tmp_path / "first.csv").write_bytes(content)
        data = {"type": "jsonl", "catalog": {"path": "first.csv", **keys}}
        (tmp_path / "a.yaml").write_text(json.dumps({"data": data, "assistant": {"retriever": {"type": "keywords"}}}))
        mmdialog.run(tmp_path / "a.yaml", out=tmp_path / "run")
        return swap_in

    def swap_in(content, *words):
        (tmp_path / "new.csv").write_bytes(content)
        result = CliRunner().invoke(
            main, ["catalog", "index", str(tmp_path / "run"), str(tmp_path / "new.csv"), *words]
        )
        return result.stderr if result.exit_code else [each.title for each in products(tmp_path)]

    return from_first


def products(folder):
    return list(mmdialog.load(folder / "run").catalog.products())


@pytest.mark.parametrize(
    ("first", "later"), [("cp1251", "utf-8"), ("cp1251", "utf-16"), ("utf-8", "cp1251"), ("cp1251", "cp1251")]
)
def test_a_change_to_or_from_unicode_is_followed(swap, first, later):
    assert swap(RUSSIAN.encode(first), title="name", encoding=first)(RUSSIAN.encode(later))[0] == "Красная шапка"


def test_a_change_of_code_page_must_be_confirmed(swap):
    swap_in = swap(SPANISH.encode("cp1252"), title="name", encoding="cp1252")
    assert "looks like cp1251, but the run's first table was cp1252" in swap_in(RUSSIAN.encode("cp1251"))
    assert swap_in(RUSSIAN.encode("cp1251"), "encoding=cp1251")[0] == "Красная шапка"


def test_an_export_may_follow_a_plain_table(swap):
    assert swap(SPANISH.encode(), title="name")(SHOPIFY.encode()) == ["Hat"]


def test_a_plain_table_after_an_export_must_be_confirmed(swap):
    swap_in = swap(SHOPIFY.encode(), format="shopify")
    assert "made from a shopify export" in swap_in(SPANISH.encode())
    assert swap_in(SPANISH.encode(), "format=table") == ["Gorra de niño", "Pantalón de algodón"]


def test_a_private_column_is_withdrawn_from_every_file(swap, tmp_path):
    table = b"id,name,colour,supplier\n1,Hat,red,Acme\n"
    swap(table, title="name", attributes=["colour", "supplier"])(table, "attributes=[colour]")
    assert products(tmp_path)[0].attributes == {"colour": "red"}
    assert not [file for file in (tmp_path / "run").rglob("*.*") if b"acme" in file.read_bytes().lower()]
