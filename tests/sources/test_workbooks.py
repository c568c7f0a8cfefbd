from datetime import datetime

import pytest
import xlsxwriter

from moodmap.errors import InputError


@pytest.fixture
def workbook(tmp_path):
    def write(**sheets):
        formats = {"default_date_format": "dd/mm/yy hh:mm"}
        with xlsxwriter.Workbook(tmp_path / "tweets.xlsx", formats) as book:
            for name, cells in sheets.items():
                sheet = book.add_worksheet(name)
                for corner, row in cells.items():
                    sheet.write_row(corner, row)
        return tmp_path / "tweets.xlsx"

    return write


def test_every_sheet_with_a_text_column_is_read(read_source, workbook):
    march = {
        "B2": ["Tweets"],
        "B4": ["Tweet ID", "Date", "Full Text"],
        "B5": [1, datetime(2024, 3, 5, 14, 30), "tea,\nfinally"],
        "B7": ["1500000000000000001", "25/03/2024", 404, None, "check this one"],
    }
    april = {"A1": ["text", "id"], "A2": ["rain", 2]}
    file = workbook(Notes={"A1": ["Exported in May"]}, March=march, April=april, Empty={})
    rows, counts = read_source(file, keep=("sheet",))
    assert [(*row[:3], row.sheet) for row in rows] == [
        ("1", "tea,\nfinally", "2024-03-05 14:30:00", "March"),
        ("1500000000000000001", "404", "2024-03-25 00:00:00", "March"),
        ("2", "rain", None, "April"),
    ]
    assert counts == {"read": 3, "kept": 3, "dropped": {}}
    assert read_source.ingested.read_as.passed_over == [
        "the title 'Tweets'",
        "the sheet 'Notes', which has no text column",
    ]


def test_ids_that_the_spreadsheet_rounded_are_kept_and_reported(read_source, workbook):
    cells = {"A1": ["id", "text"], "A2": [1.5e18, "a"], "A3": [1.5e18, "b"]}
    assert len(read_source(workbook(Sheet=cells))[0]) == 2
    assert read_source.ingested.sharing_an_id == 2


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"A1": ["id", "words"], "A2": [1, "a"]}, "'id', 'words' in Sheet.*--text-column"),
        ({"A1": ["text"], "XFD1048576": ["stray"]}, "reaches to XFD1048576"),
    ],
)
def test_an_unusable_workbook_names_the_cause(read_source, workbook, cells, message):
    with pytest.raises(InputError, match=message):
        read_source(workbook(Sheet=cells))


def test_a_cut_workbook_is_refused(read_source, workbook):
    file = workbook(Sheet={"A1": ["text"]})
    file.write_bytes(file.read_bytes()[:-200])
    with pytest.raises(InputError, match="no whole workbook"):
        read_source(file)
