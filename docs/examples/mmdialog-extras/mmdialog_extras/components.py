from mmdialog import Registry, hookimpl
from mmdialog_extras.catalog_format import IniFormat
from mmdialog_extras.extractor import Brightness
from mmdialog_extras.parser import BudgetParser
from mmdialog_extras.retriever import TrigramRetriever
from mmdialog_extras.writer import ListWriter


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    for component in (BudgetParser, TrigramRetriever, ListWriter, IniFormat, Brightness):
        registry.add(component)
