"""What the stand-in for OpenReview serves: the sample venue, or any canonical tables."""

import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime

from tests.paths import SAMPLES

FOLDER = SAMPLES / "openreview"
VENUE = "Example.org/2027/Conference"
# The samples' times are moved ten years back, since only the past can be rebuilt.
SHIFT = 3650 * 24 * 3600 * 1000
REVIEWED, RELEASED, REVISED = (t - SHIFT for t in (1804593600000, 1805112000000, 1807012800000))
REBUTTAL_START = datetime.fromtimestamp(RELEASED / 1000 + 3600, UTC)
EMAILS = f"{VENUE}/-/Preferred_Emails"
ASSIGNMENTS = {
    "ac": f"{VENUE}/Area_Chairs/-/Assignment",
    "sac": f"{VENUE}/Senior_Area_Chairs/-/Assignment",
}
CONFLICTS = f"{VENUE}/Area_Chairs/-/Conflict"
PROGRAM_CHAIRS = f"{VENUE}/Program_Chairs"


@dataclass
class Content:
    group: dict
    note_ids: list[str]
    note: Callable[[str], dict]  # Built when asked for, so that a large venue fits in memory.
    profiles: list[dict] = field(default_factory=list)
    profile_of_address: dict[str, str] = field(default_factory=dict)
    edges: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    edits: Callable[[str], list[dict]] = lambda review_id: []
    program_chairs: list[str] = field(default_factory=lambda: ["chair@example.org"])

    def set(self, **settings):
        self.group["content"] |= wrapped(**settings)


def sample(name):
    def shifted(item):
        return item | {key: item[key] - SHIFT for key in ("tcdate", "tmdate") if key in item}

    return json.loads((FOLDER / f"{name}.json").read_bytes(), object_hook=shifted)


def wrapped(**fields):
    return {name: {"value": value} for name, value in fields.items() if value is not None}


def edit(moment, **fields):
    return {"tcdate": moment, "note": {"content": wrapped(**fields)}}


def reply(note_id, parent, number, form, signer, moment, **fields):
    return {
        "id": note_id,
        "replyto": parent,
        "invitations": [f"{VENUE}/Submission{number}/-/{form}"],
        "signatures": [f"{VENUE}/Submission{number}/{signer}"],
        "tcdate": moment,
        "tmdate": moment,
        "content": wrapped(**fields),
    }


def sample_venue(*pages):
    """The sample venue after decisions or, given the names of other pages of notes, those."""
    pages = pages or ("notes_page1", "notes_page2")
    notes = {note["id"]: note for page in pages for note in sample(page)["notes"]}
    edits = {
        review["id"]: [{"tcdate": review["tcdate"], "note": review}]
        for note in sample("notes_pre_rebuttal")["notes"]
        for review in note["details"]["replies"]
    }
    for note in notes.values():
        for each in note["details"]["replies"]:
            edits.setdefault(each["id"], []).insert(0, {"tcdate": each["tmdate"], "note": each})
    edits["Rv30c6Nzzz"] = sample("note_edits")["edits"]
    files = {
        EMAILS: "edges_preferred_emails",
        ASSIGNMENTS["ac"]: "edges_area_chairs",
        ASSIGNMENTS["sac"]: "edges_senior_area_chairs",
    }
    edges = {
        invitation: {
            group["id"]["head"]: [value["tail"] for value in group["values"]]
            for group in sample(name)["groupedEdges"]
        }
        for invitation, name in files.items()
    }
    return Content(
        sample("groups")["groups"][0],
        sorted(notes),
        notes.get,
        sample("profiles_search")["profiles"],
        edges=edges,
        edits=edits.get,
    )


def venue_of(tables, *, phase="post_rebuttal"):
    """A venue that holds canonical tables, such as a simulation's, as they stand in `phase`."""
    by_paper = defaultdict(lambda: defaultdict(list))
    for name, table in tables.items():
        for index, paper in enumerate(table.columns.get("paper_id", ())):
            by_paper[name][paper].append(index)

    def rows(name, paper):
        columns = tables[name].columns if name in tables else {}
        return [
            defaultdict(lambda: None, {key: cells[index] for key, cells in columns.items()})
            for index in by_paper[name].get(paper, ())
        ]

    profiles, edges, edits = {}, defaultdict(lambda: defaultdict(list)), {}
    for name, key in (("authorships", "author_id"), ("assignments", "person_id")):
        people = tables[name].rows(key, "name", "email") if name in tables else ()
        for person, full_name, email in people:
            if person not in profiles:
                profiles[person] = _profile(f"~Invented_Person{len(profiles) + 1}", full_name)
                if address := email or (person if "@" in person else None):
                    edges[EMAILS][profiles[person]["id"]].append(address)
    if "assignments" in tables:
        for paper, person, role in tables["assignments"].rows("paper_id", "person_id", "role"):
            if role in ASSIGNMENTS:
                edges[ASSIGNMENTS[role]][paper].append(profiles[person]["id"])
    if "conflicts" in tables:
        for paper, person in tables["conflicts"].rows("paper_id", "person_id"):
            edges[CONFLICTS][paper].append(profiles[person]["id"] if person in profiles else person)

    def note(paper):
        (submission,), number = rows("submissions", paper), by_paper["submissions"][paper][0] + 1
        listed = sorted(rows("authorships", paper), key=lambda row: row["position"])
        authors = [profiles[row["author_id"]]["content"]["names"][0] for row in listed]
        forum = list(_reviews(paper, number, rows("reviews", paper), phase, edits))
        for name, form in (("recommendation", "Meta_Review"), ("decision", "Decision")):
            for row in rows(f"{name}s", paper) if phase == "post_rebuttal" else ():
                verdict = {name: row[name]}
                forum.append(reply(paper + name, paper, number, form, "Chair", REVISED, **verdict))
        place = {"withdrawn": "Withdrawn_", "desk_rejected": "Desk_Rejected_"}
        venue = f"{VENUE}/{place.get(submission['status'], '')}Submission"
        return {
            "id": paper,
            "number": number,
            "tcdate": REVIEWED,
            "content": wrapped(title=submission["title"], authors=authors, venueid=venue),
            "details": {"replies": forum},
        }

    group = sample("groups")["groups"][0]
    everyone = list(profiles.values())
    content = Content(group, sorted(by_paper["submissions"]), note, everyone, {}, edges, edits.get)
    decided = tables["decisions"].rows("decision", "accepted") if "decisions" in tables else ()
    accepting = sorted({label for label, accepted in decided if accepted})
    content.set(sac_paper_assignments=True, accept_decision_options=accepting)
    return content


def _profile(profile_id, name):
    names = [{"username": profile_id, "fullname": name or "Invented Person"}]
    return {"id": profile_id, "content": {"names": names, "emails": ["****@example.org"]}}


def _reviews(paper, number, rows, phase, edits):
    """The nth review after rebuttal is taken as a revision of the nth before it."""
    first = [row for row in rows if row["phase"] != "post_rebuttal"]
    revised = [row for row in rows if row["phase"] == phase] or first
    for index, row in enumerate(revised):
        review_id, signer = f"{paper}.{index}", f"Reviewer_{index}"
        versions = [(REVIEWED, first[index])] if index < len(first) else []
        history = [
            edit(moment, rating=version["score"], confidence=version["confidence"])
            for moment, version in [*versions, (REVISED, row)]
        ]
        if history[0]["note"] == history[-1]["note"]:
            del history[1:]
        edits[review_id] = history
        review = reply(review_id, paper, number, "Official_Review", signer, history[0]["tcdate"])
        content = history[-1]["note"]["content"] | wrapped(review="An invented review. " * 50)
        yield review | {"tmdate": history[-1]["tcdate"], "content": content}
        if row["words"]:
            text = {"rebuttal": "word " * row["words"]}
            yield reply(f"{review_id}r", review_id, number, "Rebuttal", "Authors", REVISED, **text)
