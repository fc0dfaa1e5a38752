import datetime
import io
from pathlib import Path

import pytest
import xlsxwriter


def workbook(sheets, finish=lambda book: None):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, cells in sheets.items():
            sheet = book.add_worksheet(name)
            for start, row in cells.items():
                sheet.write_row(start, row)
        finish(book)
    return buffer.getvalue()


def test_a_sheet_with_a_title_and_a_margin_reads_like_csv(files):
    content = workbook(
        {
            "Data": {
                "B2": ["Pilot study"],
                "B4": ["ID", "Text", "Annotator", "Label", "Day"],
                "B5": [7.0, "One", "ana", 1.0, datetime.date(2024, 5, 1)],
                "B6": ["007", "Two", "ana", 0],
            }
        }
    )
    result = files.labels(content, files.question("single_label", "0", "1"), name="pilot.xlsx")
    assert [(label.document, label.answers) for label in result.labels] == [
        ("7", {"q": "1"}),
        ("007", {"q": "0"}),
    ]
    assert next(iter(result.documents)).metadata == {"Day": "2024-05-01"}
    assert files.problems(files.labels, content, name="pilot.xlsx")[0].startswith("Row 5: “1” is not one")


@pytest.mark.parametrize("name", ["pilot.xls", "pilot.xlsb", "pilot.ods"])
def test_the_other_kinds_of_workbook_read_alike(files, name):
    """Written with xlwt, pyxlsbwriter and odfpy. The last ends in a million empty rows."""
    assert files.rows((Path(__file__).parent / "workbooks" / name).read_bytes(), name) == [
        ["id", "text", "annotator", "label", "day"],
        ["007", "Grüße 猫\nzwei", "ana", "1", "2024-05-01"],
        ["7", "=Two", "ben", "0.5", ""],
    ]


def test_the_sheet_with_the_table_is_found_or_chosen(files):
    header = ["id", "text"]
    content = workbook(
        {
            "Read me": {"A1": ["Hello"]},
            "May": {"A1": header, "A2": [1, "a"]},
            "June": {"A1": header, "A2": [2, "b"]},
        }
    )
    table = files.table(content, "book.xlsx")
    assert (table.sheets, table.notes) == (["Read me", "May", "June"], ["Of 3 sheets, only “May” was read."])
    assert files.rows(content, "book.xlsx", sheet="june")[1] == ["2", "b"]
    assert "no sheet “July”" in files.problems(files.rows, content, "book.xlsx", sheet="July")[0]


def test_a_cell_merged_down_belongs_to_each_of_its_rows(files):
    content = workbook(
        {"Data": {"A1": ["text", "annotator", "label"], "B2": ["ana", "yes"], "B3": ["ben", "no"]}},
        lambda book: book.worksheets()[0].merge_range("A2:A3", "Shared"),
    )
    assert files.rows(content, "book.xlsx")[1:] == [["Shared", "ana", "yes"], ["Shared", "ben", "no"]]


@pytest.mark.long
@pytest.mark.parametrize("corner", ["XFD1048576", "CA1048576"])
def test_a_stray_cell_in_the_far_corner_is_refused_without_taking_the_memory(files, corner):
    content = workbook({"Data": {"A1": ["id", "text"], corner: ["oops"]}})
    assert "stray cells" in files.problems(files.rows, content, "book.xlsx")[0]


def test_an_id_that_the_spreadsheet_rounded_is_reported(files):
    result = files.documents(
        workbook({"Data": {"A1": ["id", "text"], "A2": [1396726460237373441, "a"]}}), "b.xlsx"
    )
    assert [document.id for document in result.documents] == ["1.396726460237373E+18"]
    assert "rounded" in result.notes[0]


def test_a_damaged_workbook_is_refused(files):
    for content in (
        files.zip({"xl/workbook.xml": "<"}),
        workbook({"Data": {}})[:900],
        b"\xd0\xcf\x11\xe0junk",
    ):
        assert "damaged" in files.problems(files.rows, content, "book.xlsx")[0]


def test_an_error_is_no_empty_cell_and_an_escape_is_text(files):
    def fill(book):
        book.worksheets()[0].write_formula("C2", "=1/0", None, "#DIV/0!")

    content = workbook({"Data": {"A1": ["id", "text", "label"], "A2": [1, "a_x0041_b"]}}, fill)
    assert files.rows(content, "a.xlsx")[1] == ["1", "a_x0041_b", "#DIV/0!"]


def test_merged_cells_and_errors_in_opendocument(files):
    def cell(text, more=""):
        return (
            f'<table:table-cell {more} office:value-type="string"><text:p>{text}</text:p></table:table-cell>'
        )

    error = cell("#N/A", 'office:string-value="" calcext:value-type="error"')
    rows = [
        cell("text") + cell("label"),
        cell("One", 'table:number-rows-spanned="2"') + cell("yes"),
        "<table:covered-table-cell/>" + error,
    ]
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "calcext")
    )
    table = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    sheet = f'<office:spreadsheet><table:table table:name="A">{table}</table:table></office:spreadsheet>'
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest/>",
        "content.xml": f"<office:document {spaces}><office:body>{sheet}</office:body></office:document>",
    }
    assert files.rows(files.zip(parts), "a.ods")[1:] == [["One", "yes"], ["One", "#N/A"]]
