import io
import json
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import load_workbook

from annotation.errors import TooLarge
from annotation.files.formulas import guard, unguard
from annotation.files.writers import FORMATS

TEXTS = [
    "=1+1",
    "'=1+1",
    "@ana",
    "-1",
    "- item",
    "\t=x",
    ' "a",\r\nb ',
    "007",
    "9007199254740993",
    "<r>&</r>",
]


def write(suffix, columns, rows):
    return b"".join(FORMATS[suffix].write(columns, rows))


@pytest.mark.parametrize("suffix", FORMATS)
def test_texts_come_back_unchanged(files, suffix):
    rows = [[f"d{n}", text] for n, text in enumerate(TEXTS)]
    assert files.rows(write(suffix, ["id", "text"], rows), f"out.{suffix}")[1:] == rows


def test_csv_holds_no_formula_and_keeps_numbers():
    content = write("csv", ["=a", "b"], [["=1+1", "-1"], [-0.5, "+cmd|x"], [None, [True]]])
    assert content.decode() == "\ufeff'=a,b\r\n'=1+1,-1\r\n-0.5,'+cmd|x\r\n,[true]\r\n"


def test_a_workbook_holds_no_formula_and_keeps_numbers():
    content = write("xlsx", ["a", "b", "c"], [["=1+1", "-1", "{=A1}"]])
    assert load_workbook(io.BytesIO(content)).get_sheet_by_index(0).to_python()[1] == ["=1+1", -1, "{=A1}"]
    assert b"<f" not in zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml")


def test_json_lines_keeps_structure():
    assert json.loads(write("jsonl", ["a", "b"], [[["x"], None]])) == {"a": ["x"], "b": None}


def test_a_text_too_long_for_excel_is_refused_before_any_byte_is_sent():
    with pytest.raises(TooLarge, match="row 2"):
        FORMATS["xlsx"].write(["text"], [["x" * 40_000]])


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_text_formats_stream(suffix):
    rows = iter([["a"]] * 10_000)
    next(FORMATS[suffix].write(["text"], rows))
    assert len(list(rows)) > 9_000


@settings(derandomize=True, database=None, deadline=None)
@given(st.text("'=+-@\t 1a", max_size=6))
def test_the_guard_can_always_be_undone(text):
    assert unguard(guard(text)) == text
