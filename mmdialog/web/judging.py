"""The judging page's server. The browser knows replies only as A and B, and pairs and photos only by number."""

import logging
from collections.abc import Mapping
from typing import Annotated, Any

from fastapi import FastAPI, HTTPException, Query, Request, Response
from fastapi.middleware.gzip import GZipMiddleware
from pydantic import BaseModel, Field

from mmdialog.data.cache import digest
from mmdialog.judging.folder import JudgingFolder
from mmdialog.judging.records import Judgement, JudgeName, Message, Pair, Verdicts, reversed_if
from mmdialog.web.admission import Admission
from mmdialog.web.origins import refusal
from mmdialog.web.server import encoded_photo, local_app

logger = logging.getLogger(__name__)

_FILES = ["judging.css", "judging.js", "judging-server.js", "judging-views.js", "judging-work.js", "icon.svg"]
_ASSETS = {"/": "judging.html"} | {f"/{name}": name for name in _FILES}
_THUMBNAIL_SIZE = 320
_MOST_PAIRS_AT_ONCE = 100


class _Newcomer(BaseModel):
    name: JudgeName


class _Submission(BaseModel):
    sample: str
    judge: JudgeName
    verdicts: Verdicts
    """For reply A, against reply B."""
    revision: int = Field(default=0, ge=0, lt=2**53)


def judging_app(folder: JudgingFolder, photo_files: Mapping[str, str], host: str) -> FastAPI:
    app, pairs = local_app(host, _ASSETS), folder.sample.asked()
    app.add_middleware(Admission)
    app.add_middleware(GZipMiddleware)
    # Numbers in order of appearance would tell which run's product came first.
    photo_numbers = {photo: number for number, photo in enumerate(sorted(photo_files, key=digest))}
    numbered_files = {number: photo_files[photo] for photo, number in photo_numbers.items()}

    def require(sample: str) -> None:
        if sample != folder.sample.id:
            raise HTTPException(409, "The server now holds another sample. Start the earlier one again, or reload.")

    def shown(message: Message) -> dict[str, Any]:
        cards = [card.model_dump() | {"photo": photo_numbers.get(card.photo)} for card in message.cards]
        return {"speaker": message.speaker, "text": message.text, "cards": cards}

    def blind(pair: Pair) -> dict[str, Any]:
        return {
            "texts": pair.texts,
            "context": list(map(shown, pair.context)),
            "replies": list(map(shown, pair.replies[::-1] if pair.swapped else pair.replies)),
        }

    def answer(pair: Pair, judgement: Judgement) -> dict[str, Any]:
        return {"verdicts": reversed_if(pair.swapped, judgement.verdicts), "revision": judgement.revision}

    @app.exception_handler(OSError)
    def cannot_write(request: Request, error: OSError) -> Response:
        logger.error("%s: a judge's work could not be saved: %s.", folder.path, error.strerror)
        return refusal(507, f"The server cannot write to its disk: {error.strerror}.")

    @app.get("/api/judges")
    def namesakes(name: JudgeName) -> list[dict[str, Any]]:
        """Enough for someone who gives this name to tell whether they have been here before."""
        saved = {judge: folder.judgements_of(judge).values() for judge in folder.namesakes(name)}
        return [
            {"judge": judge, "judged": len(judged), "last": max((each.time for each in judged), default=None)}
            for judge, judged in saved.items()
        ]

    @app.post("/api/judges")
    def enrol(newcomer: _Newcomer) -> dict[str, str]:
        return {"judge": folder.enrol(newcomer.name)}

    @app.get("/api/progress")
    def progress(judge: JudgeName) -> dict[str, Any]:
        judged = folder.judgements_of(judge)
        answers = [answer(pair, judged[pair.id]) if pair.id in judged else None for pair in pairs]
        return {"sample": folder.sample.id, "is_known": bool(folder.namesakes(judge)), "answers": answers}

    @app.get("/api/pairs")
    def blind_pairs(
        sample: str, start: Annotated[int, Query(ge=0)], count: Annotated[int, Query(ge=1, le=_MOST_PAIRS_AT_ONCE)]
    ) -> list[dict[str, Any]]:
        require(sample)
        return list(map(blind, pairs[start : start + count]))

    @app.post("/api/pairs/{position}")
    def save(position: int, submission: _Submission) -> dict[str, Any]:
        require(submission.sample)
        if not 0 <= position < len(pairs):
            raise HTTPException(404, "There is no such pair.")
        pair = pairs[position]
        verdicts = reversed_if(pair.swapped, submission.verdicts)
        return answer(pair, folder.record(submission.judge, pair.id, verdicts, submission.revision))

    @app.get("/photos/{number}")
    def photo(number: int) -> Response:
        if number not in numbered_files:
            raise HTTPException(404, "There is no such photo.")
        return Response(encoded_photo(numbered_files[number], _THUMBNAIL_SIZE), media_type="image/jpeg")

    return app
