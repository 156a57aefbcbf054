import pytest

from surveys.conferences.forms import GrantForm
from surveys.conferences.models import Submission
from surveys.conferences.paper_lists import find_papers
from surveys.errors import OpenRankError
from tests.factories import load, table

NUMBERS = {"a": 1, "b": 2, "d": 4, "2": 9, "5": None, "7-8": 20, "x": 30, "y": 30, "a 4": 40}


@pytest.fixture
def find(conference):
    rows = ({"paper_id": paper, "title": "T", "number": n} for paper, n in NUMBERS.items())
    load(conference, table("submissions", *rows))
    return lambda *names: find_papers(Submission.objects.current(conference), names)


@pytest.mark.django_db
def test_papers_are_found_as_people_type_them(find):
    assert find("a", "1", "#1", "001") == {"a"}
    assert find("1-5") == find("#1\u2013#5") == {"a", "b", "d", "5"}
    assert (find("2"), find("#2"), find("7-8")) == ({"2"}, {"b"}, {"7-8"})
    assert (find("a 4"), find("b  4"), find("1 - 2")) == ({"a 4"}, {"b", "d"}, {"a", "b"})


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["a", "3", "A", "10-12", "4-1"], 'id or number "3", "A", "10-12", "4-1"'),
        (["29-31"], "Several papers have the number 30"),
        (["1-999999999"], "At most 10,000"),
        ([], "at least one"),
    ],
)
def test_a_list_that_names_no_definite_papers_says_why(find, names, message):
    with pytest.raises(OpenRankError, match=message):
        find(*names)


@pytest.mark.parametrize(
    "pasted",
    [
        "ada@example.org ben@example.org",
        "ada@example.org, Ben O'Neil <ben@example.org>",
        '"ada@old.example" <ada@example.org>, Moss, Ben <ben@example.org>',
        '"Lovelace, Ada" <ada@example.org>;\r\n< ben@example.org >',
    ],
)
def test_addresses_are_read_as_a_mail_program_copies_them(pasted):
    form = GrantForm({"addresses": pasted, "role": "ac"})

    assert form.is_valid()
    assert form.cleaned_data["addresses"] == ["ada@example.org", "ben@example.org"]


@pytest.mark.parametrize("pasted", ["ben.example.org", "Ben <ben.example.org>"])
def test_a_mistyped_address_is_named_and_not_taken_for_a_name(pasted):
    form = GrantForm({"addresses": f"Ada <ada@example.org>, {pasted}", "role": "ac"})

    assert form.errors == {"addresses": ['"ben.example.org" is not an email address.']}
