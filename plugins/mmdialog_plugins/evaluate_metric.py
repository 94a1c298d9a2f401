"""Any metric of the `evaluate` library."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from numbers import Real
from pathlib import Path
from statistics import fmean
from typing import Any, Literal, Self

import numpy as np
from pydantic import JsonValue, model_validator

from mmdialog import RecipePath, Registry, Statistics, TextMetric, Tokens, UserError, hookimpl


class EvaluateMetric(TextMetric):
    """A metric of the `evaluate` library. It is code, so it runs only with --trust-metric-code.

    It gets the protocol's tokens, joined by spaces. Its numeric results are named `<metric>.<key>`.
    """

    class Options(TextMetric.Options):
        type: Literal["evaluate"] = "evaluate"
        name: str | None = None
        """What `evaluate.load` takes, such as `chrf`. The library downloads that metric's code."""
        script: RecipePath | None = None
        """A metric's Python file, in place of `name`. It works offline."""
        arguments: dict[str, JsonValue] = {}
        """Keyword arguments for the metric's `compute`."""

        @model_validator(mode="after")
        def _one_source(self) -> Self:
            if bool(self.name) == bool(self.script):
                raise ValueError("give either `name` or `script`.")
            return self

    runs_code = True
    repeatable = False

    def __init__(self, options: Options) -> None:
        self.source = str(options.script or options.name)
        self.arguments = options.arguments
        # Loaded now, so that a wrong name stops a run before it trains.
        if not self.unavailable():
            import evaluate

            with self._blamed("could not be loaded"):
                self.module = evaluate.load(self.source, keep_in_memory=True)

    def unavailable(self) -> str | None:
        return None if find_spec("evaluate") else 'install it with: pip install ".[evaluate]"'

    def against(self, truths: Sequence[Sequence[Tokens]]) -> Callable[[Sequence[Tokens]], Statistics]:
        references = [[" ".join(tokens) for tokens in each] for each in truths]
        inputs: list[dict[str, Any]]
        if not (forms := self._reference_forms()):
            inputs = [{} for _ in references]
        elif forms != {"string"}:
            inputs = [{"references": texts} for texts in references]
        elif all(len(texts) == 1 for texts in references):
            inputs = [{"references": texts[0]} for texts in references]
        else:
            raise UserError(f"The metric {self.source} takes one reference an answer, and these have several.")
        # Such a metric has no per-example statistics, so a row is the example itself.
        return lambda hypotheses: np.array(
            [{"predictions": " ".join(tokens), **rest} for tokens, rest in zip(hypotheses, inputs, strict=True)]
        )

    def reduce(self, statistics: Statistics) -> dict[str, float]:
        columns = {key: [row[key] for row in statistics] for key in statistics[0]}
        with self._blamed("failed"):
            results = self.module.compute(**columns, **self.arguments)
        label = Path(self.source).stem
        if not isinstance(results, dict):
            results = {"score": results}
        if not any(isinstance(value, Real) for value in results.values()):
            # Some metrics, such as BERTScore, give only a list of per-example values for each key.
            with self._blamed("gave no numbers"):
                results = {key: fmean(values) for key, values in results.items() if isinstance(values, list)}
        return {
            f"{label}.{key}": float(value)
            for key, value in results.items()
            if isinstance(value, Real) and math.isfinite(value)
        }

    def _reference_forms(self) -> set[str]:
        """The types that the metric accepts for an example's references; "string" means a single one."""
        features = self.module.features
        accepted = features if isinstance(features, list) else [features]
        return {getattr(each["references"], "dtype", "list") for each in accepted if "references" in each}

    @contextmanager
    def _blamed(self, what: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Someone else's code can raise anything.
            reason = " ".join(str(error).split())
            raise UserError(f"The metric {self.source} {what}: {type(error).__name__}: {reason:.300}") from error


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(EvaluateMetric)
