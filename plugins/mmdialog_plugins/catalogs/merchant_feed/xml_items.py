"""Reads the items of an RSS or Atom feed as the rows that the same feed would have as a table."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from mmdialog import UserError
from mmdialog.data import tidy
from mmdialog_plugins.catalogs.exports.header import Header

_GOOGLE = "base.google.com/ns/1.0"
_HEAD_BYTES = 2**14
_REPEATABLE = {"product_type": ",", "product_detail": ",", "variant_option": ",", "product_highlight": " "}
_PAIRS = {"product_detail": ("attribute_name", "attribute_value"), "variant_option": ("name", "value")}


def is_xml_feed(file: Path) -> bool:
    try:
        with file.open("rb") as stream:
            head = stream.read(_HEAD_BYTES).replace(b"\0", b"")  # Which makes ASCII of UTF-16.
    except OSError:
        return False
    return head.lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").startswith(b"<") and _GOOGLE.encode() in head


def xml_items(file: Path, header: Header) -> Iterator[dict[str, str]]:
    with file.open("rb") as stream:
        head = stream.read(_HEAD_BYTES)
        stream.seek(len(head) - len(head.lstrip()))  # PHP often prints a blank line before the declaration.
        try:
            for _, element in iterparse(stream):
                if _name(element) in ("item", "entry"):
                    yield _cells(element, header)
                    element.clear()
        except DefusedXmlException:
            raise UserError(f"{file}: a feed may not declare entities. Remove its DOCTYPE.") from None
        except (ParseError, ValueError, LookupError) as error:
            raise UserError(f"{file}: this is not valid XML in UTF-8: {error}. Export the feed again.") from None


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2].lower()


def _cells(item: Element, header: Header) -> dict[str, str]:
    """Only an item's own children count: the price inside `g:shipping` is not the product's."""
    cells: dict[str, str] = {}
    for child in sorted(item, key=lambda child: _GOOGLE not in child.tag):
        if not (name := header.name_of(_name(child))) or not (text := tidy(_text(child))):
            continue
        if name not in cells:
            cells[name] = text
        elif name in _REPEATABLE:
            cells[name] += _REPEATABLE[name] + text
    return cells


def _text(element: Element) -> str:
    if pair := _PAIRS.get(_name(element)):
        parts = {_name(each): (each.text or "").replace(":", " ").replace(",", ", ") for each in element}
        return ":".join(parts.get(each, "") for each in pair)
    if _name(element).startswith("structured_"):
        element = next((each for each in element if _name(each) == "content"), element)
    if "href" in element.attrib:
        return element.attrib["href"] if element.get("rel", "alternate") == "alternate" else ""
    return " ".join(element.itertext())
