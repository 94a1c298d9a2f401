"""The options of a section: named encoders, and the fusion that joins them."""

from collections.abc import Collection
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, StringConstraints, model_validator

from mmdialog.core.errors import did_you_mean
from mmdialog.core.layers import Encoder, Fusion
from mmdialog.core.options import Options, refuse


def without_nulls(blocks: Any) -> Any:
    """Lets a recipe or an override remove an inherited block by setting it to null."""
    return {k: v for k, v in blocks.items() if v is not None} if isinstance(blocks, dict) else blocks


EncoderName = Annotated[str, StringConstraints(pattern=r"^[\w-]+$")]


class SectionOptions(Options):
    encoders: Annotated[dict[EncoderName, Encoder.Options], BeforeValidator(without_nulls), Field(min_length=1)]
    """Run in this order, so an encoder's `query` can name an earlier one."""
    fusion: Fusion.Options | None = None
    """Without one, the section's output is its encoders' vectors side by side."""

    @model_validator(mode="after")
    def _names_are_free(self) -> Self:
        for name in self.encoders.keys() & {"utterance", "context", "grounding"}:
            raise refuse("this name stands for a section of the model. Choose another.", "encoders", name)
        return self

    def check_wiring(self, outside: Collection[str], *path: str) -> None:
        """Refuse a `query` or input that names nothing computed before it."""
        known = list(outside)
        for name, encoder in self.encoders.items():
            check_names([encoder.query], known, *path, "encoders", name, "query")
            known.append(name)
        if self.fusion:
            check_names([self.fusion.query], known, *path, "fusion", "query")
            check_names(self.fusion.inputs or (), known, *path, "fusion", "inputs")


def check_names(names: Collection[str | None], known: Collection[str], *path: str) -> None:
    for name in names:
        if name is not None and name not in known:
            raise refuse(f"nothing named '{name}' comes before this. {did_you_mean(name, known)}", *path)
