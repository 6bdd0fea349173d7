"""The roster, and the configuration that is written from it. live/ runs the real thing."""

import ast
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograde.common.errors import CourseError
from autograde.hub.configuration import Service, service_files
from autograde.hub.logins import read_logins

CLEAN = 'login,first name,last name,role\nteach,,,instructor\nmk,Martin,"King, Jr.",student\n'


def read(tmp_path, text, **options):
    (path := tmp_path / "roster.csv").write_bytes(text.encode())
    people = read_logins(path, **options)
    return [(p.login, p.instructor, p.first_name, p.last_name) for p in people]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeffClass list;;;\r\n\r\nROLE;Surname;First_Name;User name\r\nTA;;;Teach\r\n;;;\r\n"
        ";King, Jr.;Martin; MK \r\n",
        "ID\tSIS Login ID\tRole\tFirst\tLast\n1\tteach\tTeacher\n2\tmk\t\tMartin\tKing, Jr.",
    ],
)
def test_a_roster_as_people_save_it(tmp_path, text):
    assert read(tmp_path, text) == [("teach", True, "", ""), ("mk", False, "Martin", "King, Jr.")]


def test_every_bad_row_is_named_at_once(tmp_path):
    rows = [",No,Login,", "a b,,,", "--system,,,", "MK,,,", "ok,,,boss", "12345,,,", "a+b,,,"]
    with pytest.raises(CourseError) as refusal:
        read(tmp_path, CLEAN + "\n".join(rows))
    faults = str(refusal.value).splitlines()[1:]
    causes = ["empty", "'a b'", "'--system'", "also on line 3", "'boss'", "'12345'", "'a+b'"]
    assert len(faults) == len(causes)
    for line, (fault, cause) in enumerate(zip(faults, causes), 4):
        assert f"line {line}:" in fault and cause in fault


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("login\nada\n", "no instructor"),
        ("name,role\nAda,instructor\n", "no column is headed 'login'"),
        ("login\n" + "a\n" * 5001, "over 5,000 rows"),
    ],
    ids=["no instructor", "no logins", "too long"],
)
def test_an_unusable_roster_is_refused(tmp_path, text, message):
    with pytest.raises(CourseError, match=message):
        read(tmp_path, text)


def test_an_existing_hub_may_have_other_kinds_of_login(tmp_path):
    people = read(tmp_path, "login,role\nT@example.org,ta\n12345,\n", unix_names=False)
    assert [person[0] for person in people] == ["t@example.org", "12345"]


@given(st.text())
def test_names_and_paths_stay_text_in_the_configuration(text):
    path = Path(f"/{text}")
    service = Service("textcat", path, text, path, {"PATH": text}, 1, path)
    files = service_files(service, Path("/config"), our_hub=False)
    for name in ("textcat_service.py", "textcat_managed.py"):
        nodes = ast.walk(ast.parse(files[name]))
        constants = [node.value for node in nodes if isinstance(node, ast.Constant)]
        assert constants.count(text) >= 2 and constants.count(str(path)) >= 3
