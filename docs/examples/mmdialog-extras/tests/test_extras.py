import subprocess
import sys
from pathlib import Path

import av
import numpy as np
import pytest
from mmdialog_extras.catalog_format import IniFormat
from mmdialog_extras.extractor import Brightness
from mmdialog_extras.parser import BudgetParser
from mmdialog_extras.retriever import TrigramRetriever
from mmdialog_extras.writer import ListWriter

import mmdialog
from mmdialog.testing import check_component

SHOP = Path(__file__).with_name("shop.ini")
RECIPE = """
data: {catalog: {path: shop.ini}}
assistant: {parser: {type: budget}, retriever: {type: trigrams}, writer: {type: list}}
"""


def command(*arguments: str) -> subprocess.CompletedProcess[str]:
    """Run mmdialog in a new process, which lists its imports on stderr."""
    start = [sys.executable, "-X", "importtime", "-c", "from mmdialog.cli import main; main()"]
    return subprocess.run([*start, *arguments], capture_output=True, text=True, check=True)


@pytest.mark.parametrize("step", [BudgetParser, TrigramRetriever, ListWriter])
def test_a_step_keeps_its_contracts(step: type) -> None:
    check_component(step)


def test_the_format_keeps_its_contracts() -> None:
    check_component(IniFormat, sample=SHOP)


def test_the_extractor_keeps_its_contracts_and_sees_a_light_go_on(tmp_path: Path) -> None:
    clip = tmp_path / "light.mp4"
    with av.open(clip, "w") as container:
        stream = container.add_stream("mpeg4", rate=10, width=64, height=64)
        for level in [0] * 10 + [255] * 10:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.full((64, 64, 3), level, np.uint8))))
        container.mux(stream.encode())
    check_component(Brightness, sample=clip)
    rows = Brightness(Brightness.Options(), tmp_path / "no-weights", "cpu").extract(clip)
    np.testing.assert_allclose(rows, [[0], [0], [1], [1]], atol=0.05)


def test_a_recipe_with_no_model_answers_from_an_ini_file(tmp_path: Path) -> None:
    (tmp_path / "shop.ini").write_bytes(SHOP.read_bytes())
    (tmp_path / "shop.yaml").write_text(RECIPE)
    folder = mmdialog.run(tmp_path / "shop.yaml", out=tmp_path / "run").folder
    assistant = mmdialog.load(folder)
    for text, answer in {
        "a red dres under $40": "Red summer dress ($35)",
        "a red dres over $1,000": "Red evening dress ($1,200)",
        "a red dres under $10": "I found nothing like that.",
    }.items():
        assert assistant.reply([mmdialog.Turn(speaker="user", text=text)]).text == answer
    assert "scarf-1\t100% wool scarf\t$20" in command("products", str(folder)).stdout.splitlines()


def test_help_lists_the_command_without_importing_torch() -> None:
    result = command("--help")
    assert "List a run's products" in result.stdout
    assert "torch" not in result.stderr
