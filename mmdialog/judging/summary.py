"""Wins, losses and ties, and the share of losses by factor (after Cui et al. 2019, Table 3 and section 4.5.2)."""

import csv
import io
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from pydantic import BaseModel

from mmdialog.core.errors import UserError
from mmdialog.judging.folder import JudgingFolder
from mmdialog.judging.identity import identify, run_names
from mmdialog.judging.records import FACTORS, VERDICTS, Factor, Sample, Verdicts, reversed_if
from mmdialog.reports.tables import TextTable
from mmdialog.scoring.agreement import randolph_kappa


class FactorSummary(BaseModel):
    win: float
    loss: float
    tie: float
    kappa: float | None
    share_of_losses: float | None


class Summary(BaseModel):
    run: str
    opponent: str
    pairs: int
    pairs_identical: int
    """Those of `pairs` whose two replies are the same. They are not asked."""
    pairs_judged: int
    pairs_in_kappa: int
    judges: dict[str, int]
    """How many pairs each has judged."""
    automatic_ties: int
    """The ties that stand in for judgements of identical pairs. They count in the shares, and not in kappa."""
    factors: dict[Factor, FactorSummary]
    """Empty until something is judged."""

    def table(self) -> TextTable:
        rows = [
            [
                factor.replace("_", " "),
                *(f"{share:.1%}" for share in (each.win, each.loss, each.tie)),
                "unavailable" if each.kappa is None else f"{each.kappa:.2f}",
                "no losses" if each.share_of_losses is None else f"{each.share_of_losses:.1%}",
            ]
            for factor, each in self.factors.items()
        ]
        return TextTable([f"{self.run} vs. {self.opponent}", *VERDICTS, "kappa", "share of losses"], rows)

    def as_csv(self) -> str:
        """Numbers and fixed labels only, so a spreadsheet finds no name that it could take for a formula."""
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(["factor", *FactorSummary.model_fields])
        writer.writerows([factor, *each.model_dump().values()] for factor, each in self.factors.items())
        return text.getvalue()

    def remarks(self) -> list[str]:
        if not self.judges:
            return [f"None of the {self.pairs:,} pairs has been judged yet."]
        counts = ", ".join(f"{name} ({count:,})" for name, count in self.judges.items())
        return [
            f"A win means that {self.run} was better.",
            f"Judged: {self.pairs_judged:,} of {self.pairs:,} pairs, by {counts}.",
            *self._on_identical_pairs(),
            f"Kappa is Randolph's free-marginal one. Pairs with two or more judges: {self.pairs_in_kappa:,}."
            if self.pairs_in_kappa
            else "Kappa is unavailable until two judges have judged the same pair.",
        ]

    def _on_identical_pairs(self) -> Iterator[str]:
        if self.pairs_identical:
            yield (
                f"Pairs with identical replies are not asked: {self.pairs_identical:,} of the {self.pairs:,}. "
                "Each counts as a tie for every judge who has got past it."
            )
        if self.automatic_ties:
            total = self.automatic_ties + sum(self.judges.values())
            yield f"These ties are {self.automatic_ties:,} of the {total:,} verdicts per factor. Kappa leaves them out."


def summarise(folder: JudgingFolder, reverse: bool) -> Summary:
    """From the side of the sample's first run, or of its second if `reverse`."""
    by_judge = {judge: folder.verdicts_of(judge) for judge in folder.judges()}
    by_pair: dict[str, list[Verdicts]] = {}
    for judged in by_judge.values():
        for pair_id, verdicts in judged.items():
            by_pair.setdefault(pair_id, []).append(reversed_if(reverse, verdicts))
    automatic_ties = sum(_identical_pairs_passed(folder.sample, judged) for judged in by_judge.values())
    return Summary(
        run=folder.sample.runs[reverse].name,
        opponent=folder.sample.runs[not reverse].name,
        pairs=len(folder.sample.pairs),
        pairs_identical=sum(pair.is_identical for pair in folder.sample.pairs),
        pairs_judged=len(by_pair),
        pairs_in_kappa=sum(len(each) > 1 for each in by_pair.values()),
        judges={judge: len(judged) for judge, judged in by_judge.items()},
        automatic_ties=automatic_ties,
        factors=_by_factor(list(by_pair.values()), automatic_ties) if by_pair else {},
    )


def named_in_reverse(folder: JudgingFolder, runs: Sequence[Path]) -> bool:
    """Whether `runs` are the sample's in the other order. They are known by predictions or, once gone, by name."""
    saved = folder.sample.runs
    if all(path.exists() for path in runs):
        asked = identify(runs)
        if sorted(run.predictions for run in asked) == sorted(run.predictions for run in saved):
            if asked[0].predictions == asked[1].predictions:
                return asked[0].name > asked[1].name
            return asked[0].predictions != saved[0].predictions
    elif sorted(names := run_names(runs)) == sorted(run.name for run in saved):
        return names[0] != saved[0].name
    raise UserError(
        f"{folder.path} holds judgements of other predictions than those of {runs[0]} and {runs[1]}.\n"
        f"To see them all the same, leave the runs out: mmdialog judge --summary --out {folder.path}"
    )


def _identical_pairs_passed(sample: Sample, judged: Collection[str]) -> int:
    """An identical pair goes with the next pair that is asked, or else with the last.

    Counting them all from the start would swamp the verdicts of a judge who stops early. In format 1 judges were asked
    about them, and those verdicts stand.
    """
    passed, is_reached = 0, any(pair.id in judged for pair in sample.asked()[-1:])
    for pair in reversed(sample.pairs):
        if not pair.is_identical:
            is_reached = pair.id in judged
        elif is_reached and pair.id not in judged:
            passed += 1
    return passed


def _by_factor(pairs: list[list[Verdicts]], automatic_ties: int) -> dict[Factor, FactorSummary]:
    counts = {factor: Counter(each[factor] for pair in pairs for each in pair) for factor in FACTORS}
    for count in counts.values():
        count["tie"] += automatic_ties
    losses = sum(count["loss"] for count in counts.values())
    return {
        factor: FactorSummary(
            win=count["win"] / count.total(),
            loss=count["loss"] / count.total(),
            tie=count["tie"] / count.total(),
            kappa=randolph_kappa(([each[factor] for each in pair] for pair in pairs), len(VERDICTS)),
            share_of_losses=count["loss"] / losses if losses else None,
        )
        for factor, count in counts.items()
    }
