"""The judging page's server. The browser knows replies only as A and B, and photos only by number."""

import logging
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, HTTPException, Response
from pydantic import BaseModel

from mmdialog.data.cache import digest
from mmdialog.judging.folder import JudgingFolder
from mmdialog.judging.records import JudgeName, Message, Pair, Verdicts, reversed_if
from mmdialog.web.server import encoded_photo, local_app

logger = logging.getLogger(__name__)

_ASSETS = {"/": "judging.html", "/judging.css": "judging.css", "/judging.js": "judging.js"}
_THUMBNAIL_SIZE = 320


class _Submission(BaseModel):
    sample: str
    judge: JudgeName
    verdicts: Verdicts
    """For reply A, against reply B."""


def judging_app(folder: JudgingFolder, photo_files: Mapping[str, str], host: str) -> FastAPI:
    app, sample = local_app(host, _ASSETS), folder.sample
    # Numbers in order of appearance would tell which run's product came first.
    photo_numbers = {photo: number for number, photo in enumerate(sorted(photo_files, key=digest))}
    numbered_files = {number: photo_files[photo] for photo, number in photo_numbers.items()}

    def pair_at(position: int) -> Pair:
        if not 0 <= position < len(sample.pairs):
            raise HTTPException(404, "There is no such pair.")
        return sample.pairs[position]

    def shown(message: Message) -> dict[str, Any]:
        cards = [{"caption": card.caption, "photo": photo_numbers.get(card.photo)} for card in message.cards]
        return {"speaker": message.speaker, "text": message.text, "cards": cards}

    @app.get("/api/progress")
    def progress(judge: JudgeName) -> dict[str, Any]:
        judged = folder.verdicts_of(judge)
        return {"sample": sample.id, "judge": judge, "judged": [pair.id in judged for pair in sample.pairs]}

    @app.get("/api/pairs/{position}")
    def blind_pair(position: int, judge: JudgeName) -> dict[str, Any]:
        pair = pair_at(position)
        return {
            "texts": pair.texts,
            "context": list(map(shown, pair.context)),
            "replies": list(map(shown, pair.replies[::-1] if pair.swapped else pair.replies)),
            "verdicts": reversed_if(pair.swapped, folder.verdicts_of(judge).get(pair.id, {})),
        }

    @app.post("/api/pairs/{position}")
    def save(position: int, submission: _Submission) -> None:
        if submission.sample != sample.id:
            raise HTTPException(409, "The server now holds another sample. Reload the page.")
        pair = pair_at(position)
        try:
            folder.record(submission.judge, pair.id, reversed_if(pair.swapped, submission.verdicts))
        except OSError as error:
            logger.error("%s: a judgement could not be saved: %s.", folder.path, error.strerror)
            raise HTTPException(507, f"The server cannot write to its disk: {error.strerror}.") from None

    @app.get("/photos/{number}")
    def photo(number: int) -> Response:
        if number not in numbered_files:
            raise HTTPException(404, "There is no such photo.")
        return Response(encoded_photo(numbered_files[number], _THUMBNAIL_SIZE), media_type="image/jpeg")

    return app
