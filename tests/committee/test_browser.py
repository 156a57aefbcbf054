"""The committee's three jobs, in a browser, on ICLR 2023 with simulated rankings."""

import csv
from collections import Counter

import pytest
from playwright.sync_api import expect

from tests.committee.cast import csv_rows
from tests.factories import make_conference, make_staff, set_stage, staff_client, table
from tests.paths import ICLR
from tests.runs.iclr import iclr_tables, load_iclr
from tests.servers import sign_in

pytestmark = pytest.mark.browser
CELLS = "rows => rows.map(row => [...row.cells].map(cell => cell.innerText.trim()))"


def expected_scores(phase):
    with (ICLR / "expected" / f"{phase}.csv").open() as file:
        rows = csv.DictReader(file)
        return {row["paper_id"]: (float(row["raw_score"]), float(row["greedy"])) for row in rows}


def listed(page):
    return page.locator("#papers tbody tr").evaluate_all(CELLS)


def follow(page, name, role="link"):
    with page.expect_navigation():
        page.get_by_role(role, name=name).first.click()


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("link", name=name).click()
    return csv_rows(download.value.path().read_bytes())


def invented_committee():
    """One senior and one area chair for all papers, and decisions standing in as their advice."""
    decisions = list(iclr_tables()["decisions"].rows("paper_id", "decision"))
    assignments = [
        {"paper_id": paper, "person_id": f"{role}@example.org", "role": role}
        for paper, _ in decisions
        for role in ("sac", "ac")
    ]
    advice = [{"paper_id": paper, "recommendation": decision} for paper, decision in decisions]
    return table("assignments", *assignments), table("recommendations", *advice)


def test_chairs_oversee_plan_and_check_awards_on_iclr_2023(site, new_page):
    conference = make_conference()
    load_iclr(conference, *invented_committee())
    pages = {role: new_page() for role in ("sac", "ac", "pc")}
    for role, page in pages.items():
        chair = make_staff(conference, role, address=f"{role}@example.org")
        sign_in(page, site, staff_client(chair))
        page.goto(f"{site}/admin/{conference.slug}/")

    oversee(pages["sac"], pages["ac"])
    plan(pages["pc"], pages["ac"])
    set_stage(conference, "decided")
    check_awards(pages["pc"])


def oversee(sac, ac):
    expected = expected_scores("post_rebuttal")
    follow(sac, "Oversight")
    expect(sac.locator("main")).to_contain_text("after rebuttal")
    rows = listed(sac)
    assert len(rows) == 50
    for paper, _, *scores in rows:
        assert scores[:2] == [f"{score:.1f}" for score in expected[paper]]
    sizes = [abs(float(row[4])) for row in rows]
    assert sizes == sorted(sizes, reverse=True)
    assert sizes[0] == pytest.approx(max(abs(a - b) for a, b in expected.values()), abs=0.1)

    follow(sac, "Open flags")
    paper, title = listed(sac)[0][:2]
    sac.get_by_role("searchbox").fill(paper)
    follow(sac, "Search", "button")
    follow(sac, title)
    sac.get_by_label("Note").fill("Read the second review again.")
    follow(sac, "Ask for another look", "button")
    expect(sac.get_by_text("not saved yet")).to_be_visible()
    follow(sac, "Mark as handled", "button")
    expect(sac.get_by_label("Note")).to_have_value("Read the second review again.")
    follow(ac, "Assigned papers")
    expect(ac.locator("#requests")).to_contain_text(title)
    follow(ac, "I have looked again", "button")
    follow(sac, "Back to the list")
    follow(sac, "Handled")
    assert [(row[0], row[-1]) for row in listed(sac)] == [(paper, "Handled Looked again")]


def plan(pc, ac):
    follow(pc, "Emergency reviewers")
    initial = downloaded(pc, "Download the initial numbers")
    follow(pc, "Draft the plan", "button")
    follow(pc, "Publish this plan", "button")
    rows = downloaded(pc, "Download the plan")

    assert Counter(row["reviewers"] for row in initial)["3"] == len(
        set(iclr_tables()["rankings"]["paper_id"])
    )
    shares = Counter(row["extra_reviewers"] for row in rows if row["band"])
    assert [shares[n] / shares.total() for n in "210"] == pytest.approx([0.3, 0.4, 0.3], abs=0.001)
    # A spreadsheet would read an id that starts with "-" as a formula, so the file quotes it.
    extras = {row["paper_id"].removeprefix("'"): row["extra_reviewers"] for row in rows}
    moved = [p for p, (raw, fit) in expected_scores("pre_rebuttal").items() if abs(fit - raw) > 0.8]
    assert {extras[paper] for paper in moved} == {"2"}
    follow(ac, "Assigned papers")
    assert [row[3] for row in listed(ac)] == [extras[row[0]] for row in listed(ac)]
    assert len({row[2] for row in listed(ac)}) == 4


def check_awards(pc):
    tables = iclr_tables()
    orals = {paper for paper, label in tables["decisions"].rows() if label == "Top-5%"}
    rankings = list(tables["rankings"].rows("author_id", "paper_id", "rank"))
    lengths = Counter(author for author, _, _ in rankings)
    ranks = Counter((author, rank) for author, _, rank in rankings)
    first, last = (
        next(p for a, p, r in rankings if p in orals and (r, lengths[a], ranks[a, r]) == place)
        for place in ((1, 4, 1), (2, 2, 1))
    )
    pc.reload()
    follow(pc, "Award check")
    pc.get_by_label("Papers to check").fill(f"{first}\n{last}")
    follow(pc, "Check these papers", "button")

    placings = {row[0]: row[2].splitlines() for row in listed(pc)}
    assert placings.keys() == {first, last}
    assert "first of four" in placings[first]
    assert "second of two Low" in placings[last]
