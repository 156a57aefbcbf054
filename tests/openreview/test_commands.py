import os
import stat

import pytest
from click.testing import CliRunner

from openrank.cli import main
from surveys.tables import read_folder
from tests.openreview.expected import expected_papers, expected_people, papers_in, people_in
from tests.openreview.service import CODE, PASSWORD, TOKEN, USERNAME, Answer, error
from tests.openreview.venues import FOLDER, REBUTTAL_START, VENUE
from tests.tables.helpers import zipped

AROUND_NOTES = [FOLDER / "groups.json", FOLDER / "profiles_search.json", *FOLDER.glob("edges_*")]


def run(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)


def converted(files, tmp_path):
    result = run("convert", *files, "--out", tmp_path / "tables")
    assert result.exit_code == 0, result.output
    return read_folder(tmp_path / "tables")


def fetch(tmp_path, *options):
    return run(
        "fetch-openreview", VENUE, "--out", tmp_path, *options, env={"OPENREVIEW_TOKEN": TOKEN}
    )


def test_the_sample_pages_convert_to_the_expected_values(tmp_path):
    tables = converted([*AROUND_NOTES, *FOLDER.glob("notes_page*")], tmp_path)

    assert papers_in(tables) == expected_papers()
    assert people_in(tables) == expected_people()
    assert len(set(tables["authorships"]["author_id"])) == 7


def test_author_objects_and_worded_scores_give_the_same_values(tmp_path):
    tables = converted([*AROUND_NOTES, FOLDER / "notes_author_objects.json"], tmp_path)

    assert papers_in(tables) == expected_papers()[:3]


def test_the_notes_from_before_rebuttal_give_the_first_scores(tmp_path):
    tables = converted([*AROUND_NOTES, FOLDER / "notes_pre_rebuttal.json"], tmp_path)

    first = [paper["reviews"] for paper in expected_papers("pre_rebuttal_score")]
    assert [paper["reviews"] for paper in papers_in(tables)] == first
    assert "decisions" not in tables


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_whole_sample_folder_gives_both_phases_however_windows_saved_it(tmp_path, encoding):
    renamed = []
    for number, file in enumerate(sorted(FOLDER.iterdir(), reverse=True)):
        renamed.append(tmp_path / f"download{number}.txt")
        renamed[-1].write_text(file.read_text("utf-8"), encoding, newline="\r\n")

    tables = converted(renamed, tmp_path)

    assert papers_in(tables, "post_rebuttal") == expected_papers()
    assert papers_in(tables, "pre_rebuttal") == expected_papers("pre_rebuttal_score")


def test_a_fetch_converts_to_the_expected_values_and_keeps_no_secret_or_text(service, tmp_path):
    service.second_factors = ["totp"]
    typed = f"{USERNAME}\n{PASSWORD}\n{CODE}\n"
    page = f"https://openreview.net/group?id={VENUE}#tab-recent-activity"

    result = run("fetch-openreview", page, "--out", tmp_path, input=typed)

    (file,) = tmp_path.iterdir()
    assert result.stdout.strip() == str(file)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    for unwanted in (PASSWORD, "token", "thin experiments", "****"):
        assert unwanted not in file.read_text() + result.output
    assert papers_in(converted([file], tmp_path)) == expected_papers()


def test_a_fetch_rebuilds_first_scores_from_the_edits_of_changed_reviews_only(service, tmp_path):
    fetch(tmp_path, "--rebuttal-start", f"{REBUTTAL_START:%Y-%m-%d %H:%M}")

    tables = converted([tmp_path / "openreview.jsonl"], tmp_path)

    assert papers_in(tables, "pre_rebuttal") == expected_papers("pre_rebuttal_score")
    assert papers_in(tables, "post_rebuttal") == expected_papers()
    assert len(service.to("/notes/edits")) == 3


def test_a_fetch_converts_from_a_zip_archive(service, tmp_path):
    fetch(tmp_path)
    content = (tmp_path / "openreview.jsonl").read_bytes()
    (tmp_path / "a.zip").write_bytes(zipped({"openreview.jsonl": content}))

    assert papers_in(converted([tmp_path / "a.zip"], tmp_path)) == expected_papers()


def test_the_command_waits_out_a_rate_limit(service, tmp_path):
    service.interrupt("/notes", Answer(b"Slow down", 429, {"Retry-After": "1"}), after=1)

    result = fetch(tmp_path)

    assert "asks for a pause" in result.stderr
    assert papers_in(converted([tmp_path / "openreview.jsonl"], tmp_path)) == expected_papers()


def test_a_failed_fetch_leaves_the_earlier_file_and_goes_on_when_run_again(service, tmp_path):
    (tmp_path / "openreview.jsonl").write_text("earlier")
    service.interrupt("/edges", error(401, "TokenExpiredError"))

    failed = fetch(tmp_path)

    assert (failed.exit_code, (tmp_path / "openreview.jsonl").read_text()) == (1, "earlier")
    assert "Sign in again" in failed.stderr
    with (tmp_path / ".openreview.jsonl.unfinished").open("a") as journal:
        journal.write('{"kind":"ema')  # As a power cut leaves it.

    assert fetch(tmp_path).exit_code == 0
    assert len(service.to("/notes")) == 3
    assert papers_in(converted([tmp_path / "openreview.jsonl"], tmp_path)) == expected_papers()


def test_an_old_unfinished_fetch_is_not_continued(service, tmp_path):
    service.interrupt("/edges", error(401, "TokenExpiredError"))
    fetch(tmp_path)
    os.utime(tmp_path / ".openreview.jsonl.unfinished", (0, 0))

    assert fetch(tmp_path).exit_code == 0
    assert len(service.to("/notes")) == 6


@pytest.mark.parametrize(
    ("url", "message"), [("", "turned off"), ("ftp://127.0.0.1", "must be an https address")]
)
def test_a_missing_or_unsafe_service_address_is_refused_before_any_prompt(url, message, tmp_path):
    result = run("fetch-openreview", VENUE, "--out", tmp_path, env={"OPENREVIEW_URL": url})

    assert result.exit_code == 1
    assert message in result.stderr
    assert "OpenReview address" not in result.output
