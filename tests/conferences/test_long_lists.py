import pytest

from surveys.conferences import admin
from surveys.conferences.bulk import as_subquery
from surveys.conferences.models import Submission
from tests.factories import load, staff_client, table

pytestmark = pytest.mark.django_db

PAPERS = [f"p{number:03}" for number in range(120)]


@pytest.fixture
def listed(organizer):
    rows = (
        {"paper_id": paper, "title": "Odd" if number % 2 else "Even"}
        for number, paper in enumerate(PAPERS)
    )
    load(organizer.conference, table("submissions", *rows))
    client, url = staff_client(organizer), f"/admin/{organizer.conference.slug}/submissions/"
    return lambda **query: [
        row.paper_id for row in client.get(url, query).context["cl"].result_list
    ]


def test_the_pages_of_a_list_sorted_with_ties_show_every_row_once(listed):
    pages = [paper for page in (1, 2, 3) for paper in listed(o="-2", p=page)]

    assert pages == PAPERS[1::2] + PAPERS[::2]


@pytest.mark.parametrize("few", [10, 60, 61])
def test_a_search_finds_every_match_whether_they_are_few_or_many(listed, monkeypatch, few):
    monkeypatch.setattr(admin, "FEW_MATCHES", few)

    assert listed(q="odd") + listed(q="odd", p=2) == PAPERS[1::2]


def test_ids_passed_as_one_parameter_match_exactly(conference):
    odd = ["1", "01", "1.0", "null", 'a"b', "a\\b", "%s", "é", "😀"]
    load(conference, table("submissions", *({"paper_id": paper, "title": "T"} for paper in odd)))
    papers = Submission.objects.values_list("paper_id", flat=True)

    for paper in odd:
        assert set(papers.exclude(paper_id__in=as_subquery([paper]))) == set(odd) - {paper}
    assert set(papers.exclude(paper_id__in=as_subquery([]))) == set(odd)
