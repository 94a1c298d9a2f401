"""A client of OpenAI's chat protocol. Only the environment names the server, and no message quotes either."""

import asyncio
import base64
import json
import logging
import os
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from time import monotonic
from typing import Any

import httpx
from pydantic import BaseModel, ConfigDict, Field, PositiveInt, ValidationError

from mmdialog import Options, ParserOptions, UserError, WriterOptions

logger = logging.getLogger("mmdialog")

URL, KEY, MODEL = "MMDIALOG_LLM_URL", "MMDIALOG_LLM_KEY", "MMDIALOG_LLM_MODEL"
_MOST_BYTES = 256_000
_PAUSE_PER_SECOND_LOST = 10
_ADVICE = {
    400: "Its own log may say why",
    401: f"Check {KEY}",
    403: f"Check {KEY}",
    404: f"Check {URL} and {MODEL}",
}


class NoAnswer(Exception):
    """Why the model's answer is missing or of no use, in our own words."""


class ServerOptions(Options):
    timeout: float = Field(default=10, gt=0, le=600)
    """Seconds for a whole request, after which the fallback answers."""
    max_tokens: PositiveInt | None = 400
    """The longest answer. `null` leaves it to the server."""
    temperature: float | None = Field(default=0, ge=0, le=2)
    """`null` leaves it to the server."""


class Answer(BaseModel):
    """The base of what a model is asked to fill in."""

    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)


class _Message(BaseModel):
    content: str


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)


def log_fallback(fallback: ParserOptions | WriterOptions, reason: object) -> None:
    logger.warning("The llm %s fell back on `%s`: %s.", fallback.kind, fallback.type, reason)


def named_server(options: ServerOptions, fallback: ParserOptions | WriterOptions) -> "ChatServer | None":
    if address := os.environ.get(URL, "").strip():
        return ChatServer(address, os.environ.get(KEY, "").strip(), os.environ.get(MODEL, "").strip(), options)
    log_fallback(fallback, f"{URL} is not set")
    return None


class ChatServer:
    def __init__(self, address: str, key: str, model: str, options: ServerOptions) -> None:
        url = _completions_url(address)
        self._url, self._timeout = url.copy_with(userinfo=b""), options.timeout
        # The body is taken as sent, so that it cannot unpack past the size limit.
        self._headers = {"Content-Type": "application/json", "Accept-Encoding": "identity"} | _authorization(url, key)
        settings = {"model": model or None, "max_tokens": options.max_tokens, "temperature": options.temperature}
        self._settings = {name: each for name, each in settings.items() if each is not None}
        self._tls = httpx.create_ssl_context()
        self._paused_until, self._failure = 0.0, ""

    def ask[Filled: Answer](
        self, instructions: str, data: object, form: type[Filled], narrowed: dict[str, Any]
    ) -> Filled:
        """`instructions` are ours alone, and all that others wrote belongs in `data`.

        `narrowed` has schemas that take the place of those of the form's fields.
        """
        schema = form.model_json_schema()
        schema["properties"] |= narrowed
        body = self._settings | {
            "messages": [
                {"role": "system", "content": instructions},
                {"role": "user", "content": _as_json(data)},
            ],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "form", "strict": True, "schema": schema},
            },
        }
        try:
            choice = _Completion.model_validate_json(self._post(json.dumps(body).encode())).choices[0]
        except ValidationError:
            raise NoAnswer("the server's answer is no chat completion") from None
        if choice.finish_reason == "length":
            raise NoAnswer("the model's answer was cut off")
        try:
            return form.model_validate_json(choice.message.content)
        except ValidationError:
            raise NoAnswer("the model's answer does not follow the schema") from None

    def _post(self, body: bytes) -> bytes:
        """A failure brings a pause in proportion to its cost, so a dead server takes little of a batch's time."""
        if (start := monotonic()) < self._paused_until:
            raise NoAnswer(self._failure)
        # The caller's thread may run an event loop already, and a look-up of a host's name cannot be cancelled.
        thread = ThreadPoolExecutor(1, "llm")
        try:
            return thread.submit(asyncio.run, self._exchange(body)).result(self._timeout)
        except TimeoutError:
            self._failure = f"the server took more than {self._timeout:g} s"
        except (httpx.HTTPError, OSError) as error:
            self._failure = f"the connection to {URL} failed ({type(error).__name__})"
        except NoAnswer as reason:
            self._failure = str(reason)
        finally:
            thread.shutdown(wait=False)
        self._paused_until = monotonic() + _PAUSE_PER_SECOND_LOST * (monotonic() - start)
        raise NoAnswer(self._failure)

    async def _exchange(self, body: bytes) -> bytes:
        """Unlike a client, a bare transport logs no URL, and knows neither redirects nor proxies."""
        request = httpx.Request("POST", self._url, headers=self._headers, content=body)
        async with (
            asyncio.timeout(self._timeout),
            httpx.AsyncHTTPTransport(verify=self._tls) as transport,
            aclosing(await transport.handle_async_request(request)) as response,
        ):
            if (status := response.status_code) != httpx.codes.OK:
                raise NoAnswer(". ".join(filter(None, [f"the server answered HTTP {status}", _ADVICE.get(status)])))
            received = bytearray()
            async for chunk in response.aiter_raw():
                received += chunk
                if len(received) > _MOST_BYTES:
                    raise NoAnswer(f"the server sent more than {_MOST_BYTES:,} bytes")
            return bytes(received)


def _completions_url(address: str) -> httpx.URL:
    try:
        url = httpx.URL(address)
        if url.scheme in ("http", "https") and url.host and 0 <= (url.port or 0) < 2**16:
            path = url.path.rstrip("/").removesuffix("/chat/completions")
            is_whole = "/chat/completions" in url.path or re.search(r"/v\d", path)
            return url.copy_with(path=f"{path}{'' if is_whole else '/v1'}/chat/completions")
    except (httpx.InvalidURL, ValueError):
        pass  # Its message may quote a key.
    raise UserError(f"{URL} is no web address. Write it like http://127.0.0.1:8080/v1.")


def _authorization(url: httpx.URL, key: str) -> dict[str, str]:
    if not (key.isascii() and key.isprintable()):
        raise UserError(f"{KEY} has a line break or another character that no key has. Copy it again.")
    if key:
        return {"Authorization": f"Bearer {key}"}
    login = base64.b64encode(f"{url.username}:{url.password}".encode()).decode()
    return {"Authorization": f"Basic {login}"} if url.userinfo else {}


def _as_json(data: object) -> str:
    """A server reads `<|im_end|>` or `[INST]` as the end of a message, even within a JSON string."""
    return re.sub(r"<|\[(?=/?[A-Z_]+\])", lambda sign: f"\\u{ord(sign[0]):04x}", json.dumps(data, ensure_ascii=False))
