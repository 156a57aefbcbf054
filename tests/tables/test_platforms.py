import json

import pytest

from surveys.tables.hotcrp_tags import emergency_tags_csv
from surveys.tables.reading import read_files
from tests.tables.helpers import read, refused, sample, scores, source, workbook, zipped

AUTHORS = "paper,title,first,last,email,affiliation,iscontact\n"


def test_a_hotcrp_meta_review_does_not_count():
    assignments = sample("hotcrp/pcassignments.csv", "1,primaryreview,ivo", "1,metareview,Ivo")

    reviews = read_files([sample("hotcrp/scores.csv"), assignments]).tables["reviews"]

    assert reviews["review_id"][:3] == ["1A", "1C", "2A"]


def test_hotcrp_json_gives_the_length_of_a_letter_scale_and_marks_meta_reviews():
    form = {"OveMer": {"name": "Overall merit", "start": "A", "values": list("wxyz")}}
    reviews = [{"ordinal": "A", "OveMer": "B"}, {"OveMer": False}, {"OveMer": "A", "rtype": 5}]
    paper = {"pid": 3, "title": "T", "decision": "Shepherd", "status": "accept", "reviews": reviews}
    draft = {"pid": 4, "title": "U", "status": "draft"}

    reading = read(json.dumps({"reviewform": form, "papers": [paper, draft]}))

    assert scores(reading) == [("3", 3)]
    assert reading.tables["decisions"]["accepted"] == [True]
    assert reading.tables["submissions"]["paper_id"] == ["3"]


def test_a_paper_that_hotcrp_withheld_is_not_silently_missing():
    assert "withheld paper" in str(refused(source('[{"pid": 1, "error": "No permission"}]')))


def test_hotcrp_2_headers_are_read():
    authors = "paper,title,name,email,affiliation,type\n1,T,Ada Q,a@example.org,X\n"
    contact = "1,T,Pat,p@example.org,X,contact_only\n"
    reviews = "paper,title,OveMer,revieweremail,reviewername\n1,T,4,r@example.org,R\n"

    reading = read_files([source(authors + contact), source(reviews)])

    assert list(reading.tables["authorships"].rows("name", "email")) == [("Ada Q", "a@example.org")]
    assert scores(reading) == [("1", 4)]


def test_authors_without_an_address_are_kept_and_never_merged_by_name():
    rows = "1,T,Wei,Li,,X\n1,T,A,Q,A@example.org,X\n1,T,A,Q,a@example.org,X\n2,U,Wei,Li,n/a,X\n"

    reading = read(AUTHORS + rows)

    authors = reading.tables["authorships"]
    assert list(authors.rows("position", "email")) == [(1, None), (2, "a@example.org"), (1, None)]
    assert len(set(authors["author_id"])) == 3
    assert "Authors without an email address: 2." in reading.notes


def test_reviews_alone_are_no_list_of_submissions():
    reading = read_files([sample("hotcrp/scores.csv")])

    assert "submissions" not in reading.tables
    assert len(reading.mentioned) == 6


def test_files_that_contradict_each_other_are_refused():
    later = sample("hotcrp/reviews.csv", "rhea@example.org,5,4", "rhea@example.org,3,4")

    assert "in scores.csv, row 2" in str(refused(sample("hotcrp/scores.csv"), later))


def test_emergency_requests_become_chair_only_tags():
    assert emergency_tags_csv([(7, 2), (8, 0)]).splitlines() == [
        "paper,action,tag,tag_value",
        "7,tag,~~emergency-reviewers,2",
    ]


def test_cmt_asks_once_for_all_tracks_and_its_suggestions_settle_it():
    files = [sample("cmt/Reviews.xls")]

    questions = read_files(files).questions
    reading = read_files(files, {question.key: question.suggested for question in questions})

    assert [question.key for question in questions] == ["score", "confidence"]
    assert "6: Strong accept" in questions[0].samples
    assert len(scores(reading)) == 15


def test_a_track_with_a_form_of_its_own_gets_a_question_of_its_own():
    file = sample("cmt/Reviews.xls", 'Q2 (Give an "overall score"', "Q2 (Verdict")

    questions = read_files([file], {"score": "overall", "confidence": "sure"}).questions

    assert [question.key for question in questions] == ["score:short papers"]


def test_cmt_comparisons_are_reviewers_rankings():
    tables = read_files([sample("cmt/ReviewerSubmissionComparisons.txt")]).tables

    ranks = tables["reviewer_rankings"].rows("paper_id", "rank")
    assert list(ranks) == [("1", 1), ("2", 2), ("1", 1), ("3", 1)]


def test_easychair_keeps_the_latest_version_of_a_review():
    header = "#,submission #,member #,number,version,scores\n"
    rows = "1,1,1,1,10,Overall evaluation: -1 (weak reject)\n2,1,1,1,9,Overall evaluation: 2\n"

    assert scores(read(header + rows)) == [("1", -1)]


def test_easychairs_person_number_joins_two_addresses():
    file = sample("easychair/author.csv", "Ravi@Example.org", "tamarind@example.org")

    authors = read_files([file]).tables["authorships"]

    ravi = {who for who, name in authors.rows("author_id", "name") if name == "Ravi Tamarind"}
    assert ravi == {"ravi@example.org"}


@pytest.mark.parametrize(
    "content",
    [
        "Submission ID,Reviewer,Overall rating\n1,a,6\n1,b,5\n2,a,3\n2,b,\n",
        "Paper,Score 1,Score 2,Mean score\n1,6,5,5.5\n2,3,,3\n",
        "Paper,Reviewer 1,R1 score,Reviewer 2,R2 score\n1,Ann,6,Bo,5\n2,Ann,3,Bo,\n",
        "ID,Title,Scores\n1,T,6; 5\n2,U,3\n",
        'ID,Ratings\n1,"[6, 5]"\n2,[3]\n',
        "Paper,Type,Score\n1,review,6\n1,review,5\n1,Meta-review,9\n2,review,3\n",
        "Paper,Score,Deleted\n1,6,no\n1,5,no\n2,3,no\n3,3,yes\n",
        "Paper,Score\n1,6\n1,5\n2,3\nAverage,4.67\n",
    ],
)
def test_any_table_gives_its_reviews(content):
    assert scores(read(content)) == [("1", 6), ("1", 5), ("2", 3)]


def test_a_paper_a_row_gives_papers_authors_and_decisions():
    tables = read(
        "Paper,Title,Authors,Emails,Decision\n"
        "1,T,Ada Q and \xa0Bo R,A@example.org; b@example.org,Accept\n"
        "2,U,Bo R,b@example.org,Withdrawn\n"
    ).tables

    assert tables["submissions"]["status"] == ["submitted", "withdrawn"]
    assert tables["authorships"]["name"] == ["Ada Q", "Bo R", "Bo R"]
    assert list(tables["decisions"].rows()) == [("1", "Accept", True)]


def test_an_unusual_table_is_settled_question_by_question():
    content = "Beitrag;Note;Stil\n1;1,5;3\n2;4;2\n"
    answers, asked = {}, []
    replies = {"paper": "Beitrag", "score": "Note", "confidence": "none", "good-end:note": "low"}
    replies |= {"lowest:note": "1", "highest:note": "6"}

    while questions := (reading := read(content, **answers)).questions:
        asked += [question.key for question in questions]
        answers |= {question.key: replies[question.key] for question in questions}

    assert asked == list(replies)
    assert scores(reading) == [("1", 5.5), ("2", 3)]


def test_labels_that_run_downwards_are_noticed():
    [question] = read("Paper,Score\n1,1: accept\n2,4: reject\n").questions

    assert (question.key, question.suggested) == ("good-end:score", "low")


def test_a_word_among_numbers_is_an_error_and_not_a_question():
    assert 'row 3, column "Score"' in str(refused(source("Paper,Score\n1,4\n2,n/a\n3,5\n")))


def test_a_remembered_none_does_not_hide_later_scores():
    assert scores(read("Paper,Score\n1,4\n", score="none")) == [("1", 4)]


def test_a_title_or_decision_typed_again_in_another_way_is_the_same():
    reading = read("Paper,Title,Score,Decision\n1,On Tea,4,Accept\n1,on tea,5,accept.\n1,,6,\n")

    assert reading.mentioned["title"] == ["On Tea"]
    assert list(reading.tables["decisions"].rows()) == [("1", "Accept", True)]


def test_addresses_beside_unexplained_numbers_are_not_assumed_to_be_authors():
    content = "Paper,Email,Points\n1,a@example.org,4\n"

    assert read(content).questions[0].key == "score"
    assert list(read(content, score="none").tables) == ["authorships"]


CONFLICT_CELLS = {"A1": "Paper ID", "B1": "Email", "A2": 4, "B2": "ana@example.org"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("authors (conflicted copy).csv", "Paper ID,Email\n4,ana@example.org\n"),
        ("Conflict Studies.csv", "ID,Author emails\n4,ana@example.org\n"),
        ("authors and conflicts.xlsx", workbook(Authors=CONFLICT_CELLS)),
    ],
    ids=range(3),
)
def test_authors_are_not_taken_for_conflicts(name, content):
    assert list(read(content, name).tables) == ["authorships"]


@pytest.mark.parametrize(
    ("content", "tables"),
    [
        ("Paper,Recommendation\n1,Accept\n2,Reject\n", ["recommendations"]),
        ("Paper,Title,AC,Recommendation\n1,T,Ivo,Accept\n", ["recommendations", "submissions"]),
        ("Paper,Score,Recommendation\n1,6,Accept\n2,3,Reject\n", ["reviews"]),
        (
            "Paper,Title,Emails,AC recommendation\n1,T,a@example.org,Accept\n",
            ["authorships", "recommendations", "submissions"],
        ),
        ("Paper,Email,Recommendation\n1,chair@example.org,Accept\n", []),
        ("Paper,Recommendation,Confidence\n1,Accept,3\n2,Reject,4\n", []),
        ("Paper,Recommendation\n1,6: accept\n2,3: reject\n", []),
        ("Paper,Recommendation\n1,Accept\n1,Reject\n", []),
        ("Paper,PC member,Recommendation\n1,Ann,Accept\n2,Bo,Reject\n", []),
        ("Paper,Recommendation\n1,Accept|Reject\n2,Reject|Reject\n", []),
        ("Paper,Reviewer,Recommendation\n1,a,Accept\n2,b,Reject\n", []),
    ],
)
def test_one_worded_recommendation_a_paper_is_the_area_chairs(content, tables):
    reading = read(content, confidence="none")

    assert sorted(reading.tables) == tables
    assert bool(reading.questions) == (not tables)


@pytest.mark.parametrize(
    ("cells", "answers"),
    [("1,6|5\n2,3|4\n", {}), ("1,Accept\n2,Reject\n", {"score": "Recommendation"})],
)
def test_a_recommendation_that_holds_scores_or_is_named_as_the_score_is_one(cells, answers):
    questions = read(f"Paper,Recommendation\n{cells}", confidence="none", **answers).questions

    assert {question.key.partition("-")[0] for question in questions} == {"score"}


def test_a_confidence_that_an_answer_leaves_unread_is_named():
    reading = read("Paper,Score,Confidence\n1,4,3\n1,5,2\n", confidence="none")

    assert 'table.csv: "Confidence" is not read, as answered.' in reading.notes


def test_a_stray_log_in_an_archive_is_passed_over():
    archive = zipped({"submissions.csv": "paper_id,title\n1,T\n", "log.jsonl": "{}\n{}\n"})

    assert list(read(archive, "export.zip").tables) == ["submissions"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("Reviewer Conflicts.txt", "Paper ID\tReviewer Email\n4\tAna@example.org\n"),
        ("conflict.csv", "Paper ID,Email\n4,ana@example.org\n"),
        ("conflicts.xlsx", workbook(Tabelle1=CONFLICT_CELLS)),
        ("everything.xlsx", workbook(Conflicts=CONFLICT_CELLS)),
        ("pc.csv", "paper,title,first,last,email,conflicttype\n4,T,A,B,ana@example.org,Advisor\n"),
    ],
    ids=range(5),
)
def test_conflicts_are_not_taken_for_authors_or_reviews(name, content):
    tables = read(content, name).tables

    assert {name: list(table.rows()) for name, table in tables.items()} == {
        "conflicts": [("4", "ana@example.org")]
    }


def test_a_decimal_comma_inside_a_list_of_scores_is_no_separator():
    assert scores(read("Paper;Scores\n1;6,5 | 7\n")) == [("1", 6.5), ("1", 7)]


def test_authors_are_counted_through_two_spellings_of_a_paper_id():
    reading = read(AUTHORS + "1,T,A,Q,a@example.org,X\n1.0,T,B,R,b@example.org,X\n")

    assert list(reading.tables["authorships"].rows("paper_id", "position")) == [("1", 1), ("1", 2)]


def test_a_letter_scale_is_asked_for_so_that_unused_letters_shift_no_score():
    content = "paper,title,review,OveMer\n1,T,1A,A\n1,T,1B,C\n"

    (question,) = read(content).questions

    assert (question.key, question.suggested) == ("last-letter:ovemer", "C")
    assert scores(read(content, **{question.key: "E"})) == [("1", 5), ("1", 3)]
    assert read(content, **{question.key: "B"}).questions == [question]


def test_two_titles_under_one_id_are_named_without_advice_to_delete_a_review():
    message = str(refused(source("Paper,Title,Score\n1,Ants,4\n1,Bees,5\n")))

    assert 'row 3, column "Title": Paper "1" has "Bees" here, but "Ants" in row 2.' in message


def test_a_recommendation_may_stand_in_any_of_its_papers_rows():
    reading = read("Paper,Score,AC recommendation\n1,4,\n1,5,Accept\n")

    assert reading.tables["recommendations"]["recommendation"] == ["Accept"]


def test_an_openreview_number_saved_with_a_decimal_point_keeps_its_reviews():
    venue, path = sample("openreview/groups.json"), "openreview/notes_pre_rebuttal.json"
    floated = sample(path, '"number": 4,', '"number": 4.0,')

    assert read_files([venue, floated]).tables == read_files([venue, sample(path)]).tables


def test_an_id_that_may_be_the_reviews_own_is_asked_about():
    content = "ID,Manuscript,Reviewer,Score\n1,10,a,5\n2,10,b,6\n"

    assert [question.key for question in read(content).questions] == ["paper"]
    assert scores(read(content, paper="Manuscript")) == [("10", 5), ("10", 6)]


def test_only_the_word_meta_marks_a_meta_review():
    content = "Paper,Score,Type\n1,5,Metabolism\n1,6,Meta-review\n1,7,MetaReviewer\n"

    assert scores(read(content)) == [("1", 5)]


def test_numbered_criteria_beside_an_overall_score_are_one_review():
    content = "Paper,Overall score,Criterion 1,Criterion 2\n1,6,5,4\n"

    assert scores(read(content, confidence="none")) == [("1", 6)]


@pytest.mark.parametrize(
    ("first", "second"), [("submitted", "desk_rejected"), ("Submitted", "Desk rejected")]
)
def test_submissions_with_a_column_of_notes_bring_no_decisions(first, second):
    content = f"paper_id,title,status,notes\n1,T,{first},late\n2,U,{second},\n"

    tables = read(content, "submissions.csv").tables

    assert list(tables) == ["submissions"]
    assert tables["submissions"]["status"] == ["submitted", "desk_rejected"]


@pytest.mark.parametrize(
    ("whose", "tables"), [("Author ", ["submissions", "authorships", "reviews"]), ("", ["reviews"])]
)
def test_numbered_addresses_beside_scores_are_authors_only_if_they_say_so(whose, tables):
    header = f"Paper,Title,{whose}Email 1,{whose}Email 2,Score 1,Score 2\n"

    assert list(read(header + "1,T,a@example.org,b@example.org,4,5\n").tables) == tables


def test_easychairs_conflicts_are_read_beside_a_column_of_notes_and_strangers_are_counted():
    conflicts = "member #,submission #,why\n1,3,advisor\n999,3,friend\n"

    reading = read_files([sample("easychair/committee.csv"), source(conflicts, "conflict.csv")])

    assert list(reading.tables["conflicts"].rows()) == [("3", "rhea@example.org")]
    assert any(note.startswith("conflict.csv") and "out: 1." in note for note in reading.notes)


@pytest.mark.parametrize(
    ("name", "tab", "tables"),
    [
        ("conflict.xlsx", "Sheet1", ["conflicts"]),
        ("assignment.xlsx", "Tabelle1", ["assignments"]),
        ("assignments and more.xlsx", "Conflicts", ["conflicts"]),
        ("assignments and more.xlsx", "Preferences", []),
        ("assignment (conflicted copy).xlsx", "Sheet1", ["assignments"]),
    ],
)
def test_easychairs_pairs_in_a_workbook_go_by_their_tab_or_else_their_file(name, tab, tables):
    pairs = workbook(**{tab: {"A1": "member #", "B1": "submission #", "A2": 1, "B2": 3}})
    others = [sample("easychair/committee.csv"), sample("easychair/submission.csv")]

    found = read_files([*others, source(pairs, name)]).tables

    assert [table for table in ("assignments", "conflicts") if table in found] == tables


def test_easychairs_assignments_alone_name_the_file_that_they_need():
    assert "committee.csv" in str(refused(sample("easychair/assignment.csv")))


def test_easychairs_reviews_without_a_header_may_stand_below_a_title():
    plain = sample("easychair/review_no_header.csv")

    assert scores(read(b"Reviews,May\n" + plain.content)) == scores(read(plain.content))


def test_a_hotcrp_assignment_of_an_unknown_kind_is_not_dropped_in_silence():
    file = sample("hotcrp/pcassignments.csv", "1,primaryreview,ivo", "1,shepherd,ivo")

    assert read_files([file]).notes == ['pcassignments.csv: the action "shepherd" is not used.']


def test_scores_are_no_conflicts_whatever_their_file_is_called():
    content = "Paper,Reviewer email,Score\n1,a@example.org,4\n"

    assert scores(read(content, "scores without conflicts.csv")) == [("1", 4)]
