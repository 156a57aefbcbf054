"""Canonical tables in the shape of the samples' expected.json."""

import json

from tests.paths import SAMPLES


def expected_papers(score="score"):
    """`score` names the score that the tables should hold: "score" or "pre_rebuttal_score"."""
    papers = json.loads((SAMPLES / "expected.json").read_bytes())["openreview"]["papers"]
    for paper in papers:
        paper["reviews"] = {r["reviewer"]: (r[score], r["confidence"]) for r in paper["reviews"]}
    return papers


def expected_people():
    return json.loads((SAMPLES / "expected.json").read_bytes())["openreview"]["people"]


def people_in(tables):
    return dict(tables["authorships"].rows("email", "name"))


def papers_in(tables, phase=None):
    def of(paper, name, *columns):
        rows = tables[name].rows("paper_id", *columns) if name in tables else ()
        return [row[1:] for row in rows if row[0] == paper]

    papers = []
    for paper, number, title, status in tables["submissions"].rows(
        "paper_id", "number", "title", "status"
    ):
        ((decision, accepted),) = of(paper, "decisions", "decision", "accepted") or [(None, None)]
        chairs = of(paper, "assignments", "role", "email")
        reviews = of(paper, "reviews", "phase", "reviewer_id", "score", "confidence")
        papers.append(
            {
                "number": int(number),
                "title": title,
                "withdrawn": status == "withdrawn",
                "authors": [e for _, e in sorted(of(paper, "authorships", "position", "email"))],
                "decision": decision,
                "accepted": accepted,
                "area_chairs": [email for role, email in chairs if role == "ac"],
                "senior_area_chairs": [email for role, email in chairs if role == "sac"],
                "note_id": paper,
                "reviews": {
                    row[1].removeprefix(f"{paper}/"): row[2:] for row in reviews if row[0] == phase
                },
            }
        )
    return sorted(papers, key=lambda paper: paper["number"])
