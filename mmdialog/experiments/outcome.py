"""What `run` and `evaluate` return."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from mmdialog.scoring.results import Results

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    folder: Path
    metrics: Results

    def after_warning(self) -> Self:
        """Logs the run's warnings, for a program that does not print its scores."""
        for warning in self.metrics.warnings:
            logger.warning("%s: %s", self.folder, warning)
        return self
