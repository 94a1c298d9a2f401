"""Local pages. Only this package needs the `web` extra."""

from importlib.util import find_spec

from mmdialog.core.errors import UserError


def require_web_extra() -> None:
    """Call this before importing any module of the package."""
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise UserError('This command needs FastAPI and uvicorn. In the project\'s folder, run: pip install ".[web]"')
