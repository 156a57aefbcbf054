import importlib

import pytest
from click.testing import CliRunner

from openrank.cli import main
from tests.imports.steps import PAPERS, REVIEWS, held, preview


@pytest.fixture
def run(organizer, tmp_path, monkeypatch):
    """Run `openrank import` on the test's database, with no worker."""
    module = importlib.import_module("openrank.commands.import")
    monkeypatch.setattr(module, "open_installation", lambda: None)

    def invoke(*options, typed=None, **texts):
        paths = [tmp_path / f"{name}.csv" for name in texts]
        for path, text in zip(paths, texts.values(), strict=True):
            path.write_text(text)
        who = ["--conference", organizer.conference.slug, "--as", organizer.address]
        result = CliRunner().invoke(main, ["import", *map(str, paths), *who, *options], input=typed)
        organizer.conference.refresh_from_db()
        return result

    return invoke


def test_it_previews_and_applies_only_when_confirmed(run, conference):
    declined = run(**PAPERS, typed="n\n")
    assert (declined.exit_code, conference.batches) == (1, {})
    assert "Submissions: 3 added, 0 changed, 0 removed" in declined.stdout
    assert conference.imports.get().state == "discarded"

    assert run(**PAPERS, typed="y\n").exit_code == 0
    assert len(held(conference, "submissions", "paper_id")) == 3
    assert "Nothing has changed" in run(**PAPERS).stdout


def test_it_prints_open_questions_and_remembers_their_answers(run, conference):
    files = PAPERS | {"reviews": REVIEWS, "decisions": "paper_id,decision\np1,Hall=A\n"}

    asked = run("--yes", **files)
    assert (asked.exit_code, "--answer 'decision:hall=a=yes'" in asked.stderr) == (1, True)
    assert "--answer 'phase=pre_rebuttal'" in run("--answer=decision:hall=a=yes", **files).stderr

    run("--yes", "--phase=post_rebuttal", "--answer=decision:hall=a=yes", **files)

    assert held(conference, "decisions", "accepted") == [(True,)]
    assert len(held(conference, "reviews.post_rebuttal", "score")) == 4
    assert "Nothing has changed" in run(decisions=files["decisions"]).stdout


def test_it_lists_every_problem_on_standard_error(run, conference):
    rows = "".join(f"p1,r{number},NaN\n" for number in range(250))

    result = run("--yes", **PAPERS, reviews=f"paper_id,review_id,score\n{rows}")

    assert (result.exit_code, result.stdout, conference.batches) == (1, "", {})
    assert result.stderr.count('column "score"') == 250


def test_it_undoes_the_last_import(run, organizer, conference):
    run("--yes", **PAPERS)
    preview(organizer, reviews=REVIEWS)

    assert (run("--undo", "--yes").exit_code, conference.batches) == (0, {})
    assert "There is no import to undo" in run("--undo", "--yes").stderr
