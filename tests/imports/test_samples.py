"""The samples' files brought one import at a time, as organizers do over a conference."""

import pytest
from django.core.files.base import ContentFile

from surveys.imports.operations import answer_questions, start_import
from tests.factories import make_conference, make_staff
from tests.imports.expected import assert_holds_the_sample
from tests.imports.steps import confirm, settle
from tests.paths import SAMPLES


def bring(access, platform, names):
    files = [ContentFile((SAMPLES / platform / name).read_bytes(), name) for name in names]
    record = settle(access, start_import(access, files, phase="post_rebuttal"))
    while record.status == "asking":
        answer_questions(access, record, {q["key"]: q["suggested"] for q in record.questions})
        record = settle(access, record)
    if record.status == "preview":
        record = confirm(access, record)
    assert record.status in ("applied", "unchanged"), (names, record.problems)


@pytest.mark.parametrize(
    ("platform", "imports"),
    [
        ("hotcrp", "authors.csv data.csv leads.csv scores.csv pcassignments.csv authors_v3.0.csv"),
        ("hotcrp", "data.json reviews.csv leads.csv scores_letters.csv"),
        ("hotcrp", "rqc.json leads.csv"),
        ("cmt", "Papers.xls ReviewsSnapshot.xls Reviews.xls Papers.xls"),
        (
            "easychair",
            "conference.xlsx assignment.csv+committee.csv review_no_header.csv+committee.csv",
        ),
    ],
)
def test_partial_exports_add_up_to_the_expected_values(db, platform, imports):
    organizer = make_staff(make_conference(lowest_score=-3), "organizer")

    for names in imports.split():
        bring(organizer, platform, names.split("+"))

    assert_holds_the_sample(organizer.conference, platform)
