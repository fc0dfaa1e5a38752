"""Asks a server about one document. It runs on many threads at once, and none of them uses the database."""

import json
import math
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from itertools import count
from typing import Any

import regex

from annotation.errors import Refusal, quote
from evaluation.language_models.models import Completion, ModelServer, Reason
from evaluation.language_models.prompts import Message, PromptBuilder

TRIES, TRIES_WHEN_BUSY, TRIES_AT_FIRST_CONTACT = 6, 10, 2
FIRST_DELAY, LONGEST_DELAY, LONGEST_RETRY_AFTER = 0.5, 60, 600
CONNECTING_SECONDS, REPLYING_SECONDS = 10, 600
LARGEST_BODY, LONGEST_ERROR = 2_000_000, 300
SHORTEST_SECRET = 8
"""Servers that want no key are often given one such as `none`, which may well be a word of an answer."""
DISPENSABLE = ("max_tokens", "temperature", "response_format")
"""The parameters that a request can do without, if the server says that it doesn't support them."""
UNSUPPORTED = regex.compile(r"unsupported|not support|unavailable|deprecated|unknown|unrecogni", regex.I)
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}]"
PIECE = regex.compile(rf"{UNSPACED}{{1,2}}|[[\p{{L}}\p{{M}}\p{{N}}]--{UNSPACED}]{{1,8}}", regex.V1)
FEWEST_TOKENS, FEWEST_TOKENS_IF_ROUND = 0.85, 1.1
"""For each piece. English has about 1.2 to 1.6, and most other languages more."""
CONTEXT_STEP = 1_024


class ServerFailed(Refusal):
    """The model server can't be used for now. Its job can be tried again."""

    status, default_code = 502, "server_failed"


def pieces(text: str) -> int:
    """Its words, of which a long one counts for several. Ordinary text has more tokens than this."""
    return len(PIECE.findall(text))


def was_cut(tokens: int, sent: int) -> bool:
    """Whether a server counted too few tokens for the `pieces` that were sent.

    Ollama cuts a prompt that is too long, and says so only by the count. That is then the size of its
    context, or half of it, which are round numbers, and up to 3 more.

    >>> was_cut(800, 1000), was_cut(2100, 2100), was_cut(2050, 2100), was_cut(2050, 1500)
    (True, False, True, False)
    """
    is_round = tokens >= CONTEXT_STEP and tokens % CONTEXT_STEP <= 3
    return tokens < sent * (FEWEST_TOKENS_IF_ROUND if is_round else FEWEST_TOKENS)


def retry_after(headers: Mapping[str, str]) -> float:
    """The seconds that a server asks for, as a number or as a date."""
    value = headers.get("retry-after", "")
    with suppress(ValueError):
        return seconds if math.isfinite(seconds := float(value)) else 0
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(value).timestamp() - time.time()
    return 0


class ChatClient:
    """It takes no address, key, header or proxy from the environment, and follows no redirect."""

    def __init__(self, server: ModelServer, prompt_builder: PromptBuilder, refused: list[str]) -> None:
        import openai  # It takes a second, which the web process is spared.

        self.server, self.prompt_builder, self.refused = server, prompt_builder, set(refused)
        self.stopped = threading.Event()
        self._key = server.key.secret if server.has_key else ""
        self._shared_pieces, self._shared_size = (
            pieces(prompt_builder.text),
            len(prompt_builder.text.encode()),
        )
        self._reached, self._busy_until = False, 0.0
        http = openai.DefaultHttpxClient(
            trust_env=False, follow_redirects=False, event_hooks={"request": [self._set_headers]}
        )
        self._openai = openai.OpenAI(
            base_url=server.url,
            api_key="unused",
            http_client=http,
            max_retries=0,
            timeout=openai.Timeout(REPLYING_SECONDS, connect=CONNECTING_SECONDS),
        )

    def close(self) -> None:
        self._openai.close()

    def ask(self, message: Message) -> Completion | None:
        """The reply, unsaved, or None if the job stopped first. Raises `ServerFailed` if it has to stop."""
        import openai

        delay = 0.0
        for tries in count(1):
            if self._pause(delay):
                break
            refused = set(self.refused)
            delay = min(FIRST_DELAY * 2 ** (tries - 1), LONGEST_DELAY)
            try:
                return self._read(message, self._post(message, refused))
            except openai.APIStatusError as error:
                self._reached = True
                status, said = error.status_code, self._said(error.body)
                self._check_status(status, said, error.code)
                if status not in (408, 409, 429) and status < 500:
                    if not self._do_without(said, refused):
                        return self._completion(message, said, Reason.REJECTED)
                    delay = 0
                elif tries < (TRIES_WHEN_BUSY if status == 429 else TRIES):
                    delay = self._delay(status, max(delay, retry_after(error.response.headers)))
                elif status in (429, 502, 503, 504):
                    raise self.failure(f"still answers {status}: {said}", "server_busy") from None
                else:
                    return self._completion(message, f"{status}: {said}", Reason.FAILED)
            except Exception as error:
                # Reading a body raises the errors of whichever HTTP library this version of `openai` uses.
                cause = type(error.__cause__ or error)
                if not isinstance(error, openai.APIConnectionError) and "httpx" not in type(error).__module__:
                    raise
                if cause.__name__ == "ReadTimeout":  # It may still be at work, and would charge again.
                    return self._completion(
                        message, f"No reply in {REPLYING_SECONDS} seconds.", Reason.FAILED
                    )
                if tries >= (TRIES if self._reached else TRIES_AT_FIRST_CONTACT):
                    raise self.failure(f"can't be reached at {self.server.url}.", "server_down") from None
        return None

    def failure(self, what: str, code: str) -> ServerFailed:
        end = "" if what.endswith(".") else "."
        return ServerFailed(f"The server {quote(self.server.name)} {what}{end}", code=code)

    def _set_headers(self, request: Any) -> None:
        """In place of the library's, to which it adds some from the environment."""
        for name in set(request.headers) - {"x-stainless-raw-response"}:  # It reads that one back.
            del request.headers[name]
        request.headers.update(
            {
                "Host": request.url.netloc.decode(),
                "Content-Type": "application/json",
                "Content-Length": str(len(request.content)),
                "Accept": "application/json",
                "User-Agent": "Goldsmith",
            }
            | ({"Authorization": f"Bearer {self._key}"} if self._key else {})
        )

    def _pause(self, seconds: float) -> bool:
        """Waits, also for as long as the server is busy. True if the job has stopped."""
        while not self.stopped.wait(max(seconds, 0)):
            if (seconds := self._busy_until - time.monotonic()) <= 0:
                return False
        return True

    def _delay(self, status: int, seconds: float) -> float:
        if seconds > LONGEST_RETRY_AFTER:
            raise self.failure(
                f"asks to be left alone for {seconds / 60:,.0f} minutes", "server_busy"
            ) from None
        if status == 429:  # A rate limit is on all requests.
            self._busy_until = max(self._busy_until, time.monotonic() + seconds)
        return seconds

    def _post(self, message: Message, refused: set[str]) -> bytes:
        schema = {"name": "answers", "strict": True, "schema": self.prompt_builder.schema}
        body = self.prompt_builder.using.parameters | {
            "response_format": {"type": "json_schema", "json_schema": schema}
        }
        if "max_tokens" in refused:  # Not from the start: Ollama would ignore it, and have no limit.
            body["max_completion_tokens"] = body["max_tokens"]
        with self._openai.chat.completions.with_streaming_response.create(
            model=body["model"],
            messages=[
                {"role": "system", "content": self.prompt_builder.text},
                {"role": "user", "content": message.text},
            ],
            extra_body={name: value for name, value in body.items() if name not in refused},
        ) as response:
            self._reached, content = True, bytearray()
            for chunk in response.iter_bytes():
                content += chunk
                if len(content) > LARGEST_BODY:
                    return b""
        return bytes(content)

    def _check_status(self, status: int, said: str, code: object) -> None:
        """Stops the job at what would befall every document."""
        if status in (401, 403):  # Its words are left out, since some servers quote part of the key.
            what, code = f"refuses the key ({status}). The operator can enter another", "key_refused"
        elif status < 400:
            what, code = (
                f"redirects ({status}), and texts go only to a registered address",
                "server_redirects",
            )
        elif status in (404, 405):
            model = quote(self.prompt_builder.using.model)
            what, code = f"has no model {model}, or no chat API at its address: {said}", "no_such_model"
        elif status == 402 or code == "insufficient_quota":
            what, code = f"wants payment: {said}", "no_credit"
        else:
            return
        raise self.failure(what, code) from None

    def _do_without(self, said: str, refused: set[str]) -> bool:
        """Notes the parameter that an error is about, if the request had it and can do without."""
        for name in DISPENSABLE:
            if name not in refused and name in said and UNSUPPORTED.search(said):
                self.refused.add(name)
                return True
        return False

    def _read(self, message: Message, body: bytes) -> Completion:
        try:
            reply = json.loads(body)
        except (ValueError, RecursionError):
            reply = None
        match reply:
            case {"choices": [{"message": dict(written)} as choice, *_]}:
                pass
            case {"error": error}:
                return self._completion(message, self._said(error), Reason.FAILED)
            case _:
                return self._completion(message, "Its answer is no chat completion.", Reason.FAILED)
        text = written.get("refusal") or written.get("content")
        completion = self._completion(message, self._storable(text if isinstance(text, str) else ""))
        completion.model = self._storable(str(reply.get("model") or ""))[:200]
        usage = reply["usage"] if isinstance(reply.get("usage"), dict) else {}
        for name in ("prompt_tokens", "completion_tokens"):
            if type(tokens := usage.get(name)) is int and 0 < tokens < 2**31:
                setattr(completion, name, tokens)
        if completion.prompt_tokens and was_cut(
            completion.prompt_tokens, self._shared_pieces + pieces(message.text)
        ):
            completion.fault = Reason.CUT
        elif written.get("refusal") or choice.get("finish_reason") == "content_filter":
            completion.fault = Reason.REFUSED
        elif choice.get("finish_reason") == "length":
            completion.fault = Reason.LENGTH
        return completion

    def _completion(self, message: Message, text: str, fault: str = "") -> Completion:
        size = self._shared_size + len(message.text.encode())
        return Completion(
            document_id=message.document, digest=message.digest, size=size, text=text, fault=fault
        )

    def _said(self, error: object) -> str:
        words = error.get("message", error) if isinstance(error, dict) else error
        return " ".join(self._storable(str(words or "It gave no reason.")).split())[:LONGEST_ERROR]

    def _storable(self, text: str) -> str:
        if len(self._key) >= SHORTEST_SECRET:
            text = text.replace(self._key, "[key]")
        return text.encode(errors="replace").decode().replace("\0", "?")
