"""The chat page and its JSON API. The server keeps no conversation: every request brings the whole of one."""

import os
import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any

from fastapi import FastAPI, HTTPException, Query, Request, Response
from fastapi.responses import JSONResponse

from mmdialog.assistant.assistant import Accepts, Assistant
from mmdialog.assistant.matches import Explanation, explain_reply
from mmdialog.core.decoders import OnText
from mmdialog.core.dialog import Dialog
from mmdialog.core.errors import UserError
from mmdialog.core.printing import printable
from mmdialog.data.cache import stamp
from mmdialog.reports.explanation import Reading, explain
from mmdialog.runs.confining import lies_in
from mmdialog.web.admission import Admission
from mmdialog.web.messages import LIMITS, Answer, Limits, Problem, SentDialog
from mmdialog.web.photo_trials import LARGEST_SIZE
from mmdialog.web.server import encoded_photo, jpeg_of, local_app
from mmdialog.web.streaming import EVENTS, streamed
from mmdialog.web.worker import Worker

_FILES = [each.name for each in (files("mmdialog.web") / "assets").iterdir()]
_ASSETS = {"/": "chat.html", **{f"/{name}": name for name in _FILES if name.startswith(("chat", "widget", "icon"))}}
_PHOTO_SIZE = 384
_CACHED_PHOTOS, _SAMPLED_PRODUCTS = 1024, 500
_REFUSALS: dict[int | str, dict[str, Any]] = {
    413: {"model": Problem, "description": "The body is too large"},
    422: {"model": Problem, "description": "The dialog, or a file in it, cannot be used"},
    503: {"model": Problem, "description": "The server is busy: try again after `Retry-After` seconds"},
}


@dataclass(frozen=True)
class Grounding:
    texts: dict[str, str]
    streams: list[str]


@dataclass(frozen=True)
class About:
    name: str
    greeting: str
    products: int
    accepts: Accepts
    has_weights: bool
    examples: list[str]
    example_grounding: list[Grounding]
    limits: Limits


def chat_app(
    worker: Worker,
    prompts: Sequence[Dialog],
    host: str,
    allowed_origins: Sequence[str] = (),
    folders: Sequence[Path] = (),
) -> FastAPI:
    """Of the photos and streams that the run names, only those in `folders` are used."""
    app = local_app(host, _ASSETS, "/openapi.json", allowed_origins)
    app.add_middleware(Admission)
    cached_photo = lru_cache(_CACHED_PHOTOS)(lambda file, _stamp: encoded_photo(file, _PHOTO_SIZE))

    def streams_of(prompt: Dialog) -> dict[str, str]:
        return {name: file for name, file in prompt.streams.items() if lies_in(file, folders)}

    def grounded(opened: Dialog, example: int | None) -> Dialog:
        if example is None or opened.clip:
            return opened
        if example >= len(prompts):
            raise UserError(f"example: there is no such example. This run has {len(prompts)}, counted from 0.")
        return opened.model_copy(update={"streams": streams_of(prompts[example]) | opened.streams})

    async def answered[Result](job: Callable[[Assistant, Dialog], Result], sent: SentDialog) -> Result:
        return await worker.run(lambda assistant, opened: job(assistant, grounded(opened, sent.example)), sent)

    @app.post("/reply", response_model=Answer, responses={200: {"content": {EVENTS: {}}}, **_REFUSALS})
    async def reply(dialog: SentDialog, request: Request) -> Response:
        """Answer the dialog's last user turn. With `Accept: text/event-stream`, its words come as they are written."""

        async def answer(on_text: OnText | None) -> dict[str, Any]:
            [whole] = await answered(lambda assistant, opened: assistant.reply_to([opened], on_text), dialog)
            # `predict` numbers a dialog that has no id by its line.
            return {"id": dialog.id or "1", **whole.as_data()}

        return (
            await streamed(answer) if EVENTS in request.headers.get("accept", "") else JSONResponse(await answer(None))
        )

    @app.post("/why", responses=_REFUSALS)
    async def why(dialog: SentDialog) -> list[Reading]:
        """The attention weights behind the reply to this dialog, the latest utterance first."""
        return await answered(explain, dialog)

    @app.post("/explanation", responses=_REFUSALS)
    async def explanation(dialog: SentDialog) -> Explanation:
        """What was understood of this dialog, and how each product of the reply matches it."""
        return await answered(explain_reply, dialog)

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answers at once, however long the queue is."""
        return {"status": "ok"}

    @app.get("/about")
    def about() -> About:
        """What this run takes, some things to say to it, and the limits on a request."""
        assistant = worker.assistant
        return About(
            name=assistant.steps.name,
            greeting=assistant.steps.greeting,
            products=len(assistant.catalog),
            accepts=assistant.accepts,
            has_weights=assistant.model is not None,
            examples=[each.turns[0].text for each in prompts],
            example_grounding=[Grounding(each.texts, list(streams_of(each))) for each in prompts],
            limits=LIMITS,
        )

    @app.get("/photo", response_class=Response, responses={200: {"content": {"image/jpeg": {}}}})
    def photo(item_id: Annotated[str, Query(alias="id")]) -> Response:
        """A catalog product's photo, as a square JPEG."""

        def encoded(assistant: Assistant) -> bytes:
            product = assistant.catalog.get(item_id)
            if not product or not lies_in(product.photo, folders):
                raise HTTPException(404, "There is no such photo.")
            return cached_photo(product.photo, stamp([product.photo]))

        return Response(worker.consult(encoded), media_type="image/jpeg")

    @app.post("/jpeg", include_in_schema=False)
    async def jpeg(dialog: SentDialog) -> Response:
        """The dialog's first photo, for a page whose browser cannot open it."""

        def converted(_: Assistant, opened: Dialog) -> bytes:
            if not (photos := [file for turn in opened.turns for file in turn.images]):
                raise UserError("There is no photo to convert.")
            return jpeg_of(photos[0], LARGEST_SIZE)

        return Response(await worker.run(converted, dialog), media_type="image/jpeg")

    return app


def withheld_files(assistant: Assistant, prompts: Sequence[Dialog], folders: Sequence[Path]) -> Iterator[str]:
    """What to tell whoever starts the server. A large catalog is sampled."""
    catalog = assistant.catalog
    rows = range(0, len(catalog), max(1, len(catalog) // _SAMPLED_PRODUCTS))
    named = {
        "Product photos": [catalog.at(row).photo for row in rows],
        "The examples' streams": [file for each in prompts for file in each.streams.values()],
    }
    for kind, own in named.items():
        if outside := [Path(file).resolve() for file in own if os.path.isfile(file) and not lies_in(file, folders)]:
            folder = Path(os.path.commonpath([file.parent for file in outside]))
            yield printable(
                f"{kind} lie outside the run, so they are not served. "
                f"If anyone may see them, add: --photos {shlex.quote(str(folder))}"
            )
