import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograde.common.errors import CourseError
from autograde.common.sheets import MAX_MB, read_sheet

CLEAN = 'Login,Last name,Mark\nmk,"King, Jr.",7.5\njn,Núñez,\n'
SEMICOLONS = "Login;Last name;Mark\r\nmk;King, Jr.;7,5\r\njn;Núñez;\r\n"
SAVED = {
    "clean": CLEAN.encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "semicolons and decimal commas": SEMICOLONS.encode(),
    "quoted decimal commas": CLEAN.replace("7.5", '"7,5"').encode(),
    "Excel's separator line": f"sep=;\r\n{SEMICOLONS}".encode(),
    "Unicode text": SEMICOLONS.replace(";", "\t").encode("utf-16"),
    "old Mac line ends": CLEAN.replace("\n", "\r").encode(),
    "no last line end": CLEAN.rstrip().encode(),
    "other headings": CLEAN.replace("Login,Last name", " LOGIN ,last_name").encode(),
    "blank rows": ("\n" + CLEAN.replace("\n", "\n,,\n\n")).encode(),
    "title": f"Autumn term, group B;;\r\n;;\r\n{SEMICOLONS}".encode(),
    "title that is a heading": f"Login\n{CLEAN}".encode(),
    "spaces": 'Login, Last name, Mark\nmk , "King, Jr.", 7.5\njn,\xa0Núñez\n'.encode(),
    "empty columns": CLEAN.replace("\n", ",,\n").encode(),
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    def read(content, headings=("login", "last name")):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_sheet(path, headings)

    path = tmp_path_factory.mktemp("sheets") / "class.csv"
    return read


@pytest.mark.parametrize("headings", [("login", "last name"), ("login",), ()])
@pytest.mark.parametrize("form", SAVED)
def test_every_saved_form_reads_alike_and_is_written_back_as_it_was(read, form, headings):
    sheet = read(SAVED[form], headings)
    login, name, mark = sheet.require("user", "login"), *map(sheet.column, ("Last Name", "mark"))
    assert [(row[login], row[name], sheet.number(row, mark)) for row in sheet.rows] == [
        ("mk", "King, Jr.", 7.5),
        ("jn", "Núñez", None),
    ]
    assert sheet.rows[0][sheet.column("email")] == ""
    assert sheet.to_bytes() == SAVED[form]


def test_one_column(read):
    assert [row[0] for row in read("Autumn, group B\nlogin\nmk\njn\n").rows] == ["mk", "jn"]


def test_rows_know_their_lines(read):
    sheet = read('Title\n\nlogin,note\nmk,"two\nlines"\n\njn,\n')
    assert [row.line for row in sheet.rows] == [4, 7]
    assert sheet.where(sheet.rows[1]).endswith("class.csv, line 7")
    assert sheet.without_padding().to_bytes() == b'login,note\nmk,"two\nlines"\njn,\n'


@pytest.mark.parametrize(
    ("before", "value", "after"),
    [
        ('login,a,b\r\n"mk", 007 ,\r\n', 2.5, 'login,a,b\r\n"mk", 007 ,2.5\r\n'),
        ("login;a;b\nmk", 2.5, "login;a;b\nmk;;2,5"),
        ("login;a;b\nmk;1.5;9", 2.5, "login;a;b\nmk;1.5;2.5"),
        ('login,a,b\nmk,"1,50",9', 2.5, 'login,a,b\nmk,"1,50","2,5"'),
        ("login,a,b\nmk,=A1,", '=T("x")', 'login,a,b\nmk,=A1,"\'=T(""x"")"'),
    ],
)
def test_a_new_value_is_written_in_the_sheets_own_way(read, before, value, after):
    sheet = read(before)
    assert sheet.to_bytes({(sheet.rows[0], 2): value}).decode() == after


@given(
    st.lists(st.lists(st.text('a1é ,;\t"\n\r', max_size=5), min_size=3, max_size=3), min_size=1),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
    st.integers(1, 3),
)
def test_writing_one_cell_changes_no_other(read, cells, separator, quoting, column):
    table = [["login", "a", "b", "c"], *(["mk", *row] for row in cells)]
    csv.writer(text := io.StringIO(), delimiter=separator, quoting=quoting).writerows(table)
    sheet = read(text.getvalue())
    written = sheet.to_bytes({(sheet.rows[-1], column): 12}).decode()
    table[-1][column] = "12"
    assert list(csv.reader(io.StringIO(written, newline=""), delimiter=separator)) == table


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\n,,\n", "is empty"),
        (b"PK\x03\x04...", "workbook"),
        (CLEAN.encode("cp1252"), "line 3: the text is not UTF-8"),
        ("login\nmk\n".encode("utf-16-le"), "not UTF-8"),
        (b"name,mark\nKing,3\n", "no column is headed 'login'.*'name', 'mark'"),
        (b"login,name\nmk,King, Jr.\n", "line 2: there are more cells than headings"),
        (b'login,name\nmk,"King\njn,Nunez\n', "line 2: a quotation mark"),
        (b"login,LOGIN\nmk,jn\n", "line 1: 2 columns are headed 'login'"),
        (b'login,mark\nmk,"1,234"\n', "line 2.*thousands or decimals"),
        (b"login;mark\nmk;1.234\n", "line 2.*thousands or decimals"),
        (b"login,mark\nmk,nan\n", "line 2: 'nan' is not a number"),
    ],
)
def test_an_unclear_sheet_gets_a_message_with_the_cause(read, content, message):
    with pytest.raises(CourseError, match=message):
        sheet = read(content)
        sheet.require("login")
        sheet.number(sheet.rows[0], 1)


def test_a_huge_file_is_refused(read):
    with pytest.raises(CourseError, match=f"over {MAX_MB} MB"):
        read(b"x" * (MAX_MB * 2**20 + 1))
