"""HotCRP's CSV downloads, from version 2.99 on."""

from collections.abc import Iterator
from dataclasses import replace

from surveys.tables.cells import folded
from surveys.tables.columns import form_of, ids, review_ids, statuses, with_names
from surveys.tables.harvest import Harvest
from surveys.tables.platforms import Part, Parts, Platform, by_header
from surveys.tables.platforms.hotcrp_json import sheets_of
from surveys.tables.problems import quoted
from surveys.tables.sheets import Grid, Sheet
from surveys.tables.validation import draft

_LAYOUTS = {
    "leads": [{"paper", "leademail"}],
    "conflicts": [{"paper", "email", "conflicttype"}],
    "assignments": [{"paper", "action", "email"}],
    "tags": [{"paper", "action", "tag"}],
    "reviews": [
        {"paper", "title", name} for name in ("reviewername", "ovemer", "revexp", "overall merit")
    ],
    "authors": [
        {"paper", "title", name, "email", "affiliation"} for name in ("given name", "first", "name")
    ],
}
_REVIEW_COLUMNS = (
    "paper",
    "title",
    "blind",
    "decision",
    "review",
    "reviewername",
    "email",
    "revieweremail",
)
_ROLES = dict.fromkeys(
    ("primaryreview", "secondaryreview", "pcreview", "optionalreview", "review"), "reviewer"
) | {"metareview": "ac", "lead": "ac"}


def recognize(grid: Grid) -> Part | None:
    # With more columns, a search listing is read as any table.
    listing = grid.header_index(lambda names: set(names) == {"id", "title", "status"})
    return by_header(grid, _LAYOUTS) if listing is None else ("papers", grid.below(listing))


def read(parts: Parts, harvest: Harvest) -> None:
    for sheet in parts["papers"]:
        _papers(sheet.where(not cell.startswith("#") for cell in sheet.column("id")), harvest)
    for sheet in parts["authors"]:
        harvest.papers(sheet, "paper", "title", complete=True)
        kinds = map(folded, sheet.column("iscontact", "type"))
        authors = sheet.where(kind not in {"nonauthor", "contact only"} for kind in kinds)
        harvest.authors(with_names(authors, "paper", "email"), "paper")
    if parts["authors"] and not parts["papers"]:
        harvest.notes.append("The authors file does not show withdrawals; data.csv does.")
    for sheet in parts["leads"]:
        harvest.committee(with_names(sheet, "paper", "leademail"), "paper", ["ac"] * len(sheet))
    for sheet in parts["assignments"]:
        _assignments(sheet, harvest)
    for sheet in parts["conflicts"]:
        harvest.add(draft("conflicts", sheet, paper_id="paper", person_id="email"))
    for sheet in parts["reviews"]:
        _reviews(sheet, set(_meta_reviewers(parts)), harvest)
    if parts["reviews"] and not parts["assignments"]:
        harvest.notes.append(
            "HotCRP's CSV files do not mark meta-reviews. If there are any, add the PC assignments"
            " file, so that they are left out."
        )
    harvest.notes += (f"{sheet.file} holds tags, and is not used." for sheet in parts["tags"])


def _papers(sheet: Sheet, harvest: Harvest) -> None:
    state = statuses(sheet, "state" if sheet.has("state") else "status")
    harvest.papers(sheet, "id", "title", complete=True, status=state)
    harvest.decisions(sheet, "id", "status")


def _assignments(sheet: Sheet, harvest: Harvest) -> None:
    actions = [action.lower() for action in sheet.column("action")]
    assigned = sheet.where(action in _ROLES for action in actions)
    roles = [_ROLES[action] for action in actions if action in _ROLES]
    harvest.committee(with_names(assigned, "paper", "email"), "paper", roles)
    for action in sorted(set(actions) - {*_ROLES, "clearreview", "none"}):
        harvest.notes.append(f"{sheet.file}: the action {quoted(action)} is not used.")


def _meta_reviewers(parts: Parts) -> Iterator[tuple[str, str]]:
    for sheet in parts["assignments"]:
        rows = zip(ids(sheet, "paper"), sheet.column("action"), sheet.column("email"), strict=True)
        yield from (
            (paper, email.lower())
            for paper, action, email in rows
            if email and action.lower() == "metareview"
        )


def _reviews(sheet: Sheet, meta: set[tuple[str, str]], harvest: Harvest) -> None:
    harvest.papers(sheet, "paper", "title", complete=False)
    harvest.decisions(sheet, "paper", "decision")
    email = sheet.find("email", "revieweremail")
    writers = zip(ids(sheet, "paper"), map(str.lower, sheet.column(email)), strict=True)
    sheet = sheet.where(writer not in meta for writer in writers)
    fallback = review_ids(ids(sheet, "paper"), sheet.column(email))
    names = [own or other for own, other in zip(sheet.column("review"), fallback, strict=True)]
    form = [replace(field, may_be_lettered=True) for field in form_of(sheet, _REVIEW_COLUMNS)]
    harvest.reviews(sheet, "paper", form, review_id=names, reviewer_id=email)


PLATFORM = Platform("HotCRP", recognize, read, sheets_of)
