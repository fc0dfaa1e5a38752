"""Chats in files, as OpenAI's and others' APIs, ShareGPT and pandas write them."""

import re
from collections.abc import Callable
from typing import Any

from annotation.errors import Invalid, quote
from annotation.files.chats import Message
from annotation.files.column_names import CHATS
from annotation.files.findings import Findings
from annotation.files.formats.json_rows import has_nul
from annotation.files.ids import name_in
from annotation.files.table import Table, Unstorable, is_empty
from annotation.files.writers import as_text
from annotation.names import fold
from annotation.question_types.cells import structure_in

ROLE_KEYS = ("role", "from", "speaker", "author")
CONTENT_KEYS = ("content", "value", "text", "parts")
CALL_KEYS = ("tool_calls", "function_call")
SHAREGPT_ROLES = {"human": "user", "gpt": "assistant"}
PRINTED_OBJECTS = re.compile(r"""\s*\[\s*\{\s*["']""")
SHAPE = 'a list of turns, such as [{"role": "user", "content": "…"}]'

Note = Callable[[str], object]


def chat_in(cell: object, note: Note = lambda what: None) -> list[Message] | None:
    """The messages in a cell, or None if it holds no chat. `note` is told of all that isn't kept as it was.

    >>> chat_in('[{"from": "human", "value": "Hi"}]'), chat_in("[sic]")
    ([{'role': 'user', 'content': 'Hi'}], None)
    """
    turns = _turns_in(cell)
    if turns is None:
        return None
    if isinstance(cell, str) and has_nul(turns):  # It also refuses what is nested too deeply.
        raise Unstorable
    notes: dict[str, None] = {}
    messages = [_message(turn, number, notes.setdefault) for number, turn in enumerate(turns, 1)]
    for what in notes:
        note(what)
    return messages


def looks_like_a_chat(cell: object) -> bool:
    """Also one that is cut off or faulty, which is then refused, and not taken for a text."""
    match structure_in(cell):
        case str(unreadable):
            return PRINTED_OBJECTS.match(unreadable) is not None
        case [dict(first), *_]:
            return bool(first.keys() & ROLE_KEYS)
    return _turns_in(cell) is not None


def find_chat_column(table: Table) -> int | None:
    """The first column that has a usual name for chats, and whose first filled cell is one."""
    for place in (place for name in CHATS if (place := table.find(name)) is not None):
        cells = (cells[place] for _, cells in table.rows(Findings()))
        if looks_like_a_chat(next((cell for cell in cells if not is_blank(cell)), None)):
            return place
    return None


def is_blank(cell: object) -> bool:
    return is_empty(cell) or cell in ([], "[]")


def not_a_chat(cell: object) -> Invalid:
    if isinstance(structure_in(cell), str) and looks_like_a_chat(cell):
        return Invalid(f"The chat is cut off, or is not valid JSON: {quote(cell)}.", code="wrong_chat")
    return Invalid(f"A chat must be {SHAPE}, not {quote(as_text(cell))}.", code="wrong_chat")


def _turns_in(cell: object) -> list[Any] | None:
    if isinstance(cell, str):
        if not PRINTED_OBJECTS.match(cell):
            return None
        if isinstance(found := structure_in(cell), str):  # NumPy prints an array without commas.
            found = structure_in(cell.replace("}\n {", "}, {"))
        cell = found
    if isinstance(cell, dict):  # As Hugging Face's `Sequence` stores a list of objects.
        lengths = {len(column) if isinstance(column, list) else 0 for column in cell.values()}
        if len(lengths) == 1 and 0 not in lengths:
            cell = [dict(zip(cell, turn, strict=True)) for turn in zip(*cell.values(), strict=True)]
    match cell:
        case [dict(first), *_] if first.keys() & ROLE_KEYS and first.keys() & {*CONTENT_KEYS, *CALL_KEYS}:
            return list(cell)
    return None


def _message(turn: object, number: int, note: Note) -> Message:
    fields = (
        {key: value for key, value in turn.items() if value is not None} if isinstance(turn, dict) else {}
    )
    role_key = next((key for key in ROLE_KEYS if not is_empty(fields.get(key))), None)
    if not (isinstance(turn, dict) and role_key and turn.keys() & {*CONTENT_KEYS, *CALL_KEYS}):
        message = f"Turn {number} needs a `role` and a `content`, but is {quote(as_text(turn))}."
        raise Invalid(message, code="wrong_chat")
    role = name_in(fields.pop(role_key), "role")
    if role_key == "from" and fold(role) in SHAREGPT_ROLES:
        note("Chats whose roles “human” and “gpt” were read as “user” and “assistant”")
        role = SHAREGPT_ROLES[fold(role)]
    content = fields.pop(next((key for key in CONTENT_KEYS if key in fields), ""), "")
    pieces = [_piece(part, note) for part in (content if isinstance(content, list) else [content])]
    pieces.append(as_text(fields.pop("refusal", None)))
    for calls in (fields.pop(key, None) for key in CALL_KEYS):
        pieces += (_call(call, note) for call in (calls if isinstance(calls, list) else [calls]) if call)
    for key in (key for key, value in fields.items() if not is_blank(value)):
        note(f"Chats whose turns have a {quote(key)}, which was left out")
    return {"role": role, "content": "\n\n".join(filter(None, pieces))}


def _piece(part: object, note: Note) -> str:
    """One part of a turn's content as text. What is no text leaves a sign of itself."""
    match part:
        case {"text": str(text)} | {"refusal": str(text)}:
            return text
        case {"type": "tool_use"}:
            return _call(part, note)
        case {"type": "tool_result", "content": content}:
            return "\n\n".join(
                _piece(each, note) for each in (content if isinstance(content, list) else [content])
            )
        case {"type": str(kind)}:
            note(f"Chats with parts of the type {quote(kind)}, of which only that name was kept")
            return f"[{kind}]"
    return as_text(part)


def _call(call: object, note: Note) -> str:
    note("Chats with calls of tools, which were written into their turns as text")
    match call.get("function") or call if isinstance(call, dict) else call:
        case {"name": name, "arguments": arguments} | {"name": name, "input": arguments}:
            return f"```\n{as_text(name)}({as_text(arguments)})\n```"
    return f"```\n{as_text(call)}\n```"
