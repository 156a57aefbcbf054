"""A venue's own names for its forms, fields and groups."""

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qs, urlsplit

from surveys.errors import OpenRankError
from surveys.tables.problems import quoted

Json = dict[str, Any]
# What code raises on JSON of another shape than the documented one.
MISSHAPEN = (AttributeError, LookupError, TypeError, ValueError, RecursionError, OverflowError)


def values(item: Json) -> Json:
    """Unwrap a note's or group's content, in which each field is `{"value": ...}`."""
    content = item.get("content") or {}
    return {name: field["value"] for name, field in content.items() if "value" in field}


def venue_id_in(text: str) -> str:
    """Read a venue id, or the address of the venue's page."""
    given = text.strip()
    if "?" in given:
        given = parse_qs(urlsplit("?" + given.partition("?")[2]).query).get("id", [given])[0]
    given = given.strip("/").removesuffix("/Program_Chairs")
    if not re.fullmatch(r"[\w.+&-]+(/[\w.+&-]+)*", given) or len(given) > 200:
        raise OpenRankError(
            f"{quoted(text)} is no venue id. Copy what follows id= in the address of the venue's "
            "page, such as Example.org/2027/Conference."
        )
    return given


@dataclass(frozen=True)
class Venue:
    id: str
    settings: Json

    @classmethod
    def from_group(cls, group: Json) -> "Venue":
        if not group.get("domain"):
            raise OpenRankError(
                f"{quoted(group['id'])} runs on OpenReview's older API (v1), which OpenRank does "
                "not read. Export its papers and reviews as tables, and upload those."
            )
        venue = cls(group["id"], values(group))
        if not venue.name("submission_id"):
            raise OpenRankError(
                f"{quoted(venue.id)} is a group, but no venue that takes submissions. Give the "
                f"venue's own id, which may be {quoted(group['domain'])}."
            )
        return venue

    def names(self, key: str, usual: str = "") -> list[str]:
        """Return a setting that is a name or a list of them. Keys appear as stages are set up."""
        value = self.settings.get(key) or usual
        return [name for name in (value if isinstance(value, list) else [value]) if name]

    def name(self, key: str, usual: str = "") -> str:
        return next(iter(self.names(key, usual)), "")

    @property
    def score_fields(self) -> list[str]:
        return self.names("review_rating", "rating")

    @property
    def confidence_fields(self) -> list[str]:
        return self.names("review_confidence", "confidence")

    @property
    def review_forms(self) -> list[str]:
        return self.names("review_names") or self.names("review_name", "Official_Review")

    @property
    def authors_group(self) -> str:
        return self.name("authors_id", f"{self.id}/Authors")

    @property
    def program_chairs_group(self) -> str:
        return self.name("program_chairs_id", f"{self.id}/Program_Chairs")

    def paper_group(self, number: int) -> str:
        return f"{self.id}/{self.name('submission_name', 'Submission')}{number}"

    def status_of(self, venue_id: str | None) -> str:
        if venue_id == self.name("withdrawn_venue_id", f"{self.id}/Withdrawn_Submission"):
            return "withdrawn"
        if venue_id == self.name("desk_rejected_venue_id", f"{self.id}/Desk_Rejected_Submission"):
            return "desk_rejected"
        return "submitted"

    def edge_invitations(self) -> list[tuple[str, str]]:
        """Return what each list of edges holds, and its invitation."""
        emails = self.name("preferred_emails_id", f"{self.id}/-/Preferred_Emails")
        lists = [
            ("emails", emails),
            ("ac", self.name("area_chairs_assignment_id")),
            ("sac", self.name("senior_area_chairs_assignment_id")),
        ]
        lists += (("conflicts", invitation) for invitation in self._chairs_conflicts())
        return [(kind, invitation) for kind, invitation in lists if invitation]

    def other_conflicts(self) -> list[str]:
        """Return the conflict invitations of the other groups that a program chair can be in."""
        roles = ("reviewer_roles", "area_chair_roles", "senior_area_chair_roles")
        further = [f"{self.id}/{name}/-/Conflict" for key in roles for name in self.names(key)]
        invitations = {*self._conflicts("reviewers", "ethics_reviewers"), *further}
        return sorted(invitations.difference(self._chairs_conflicts()))

    def _chairs_conflicts(self) -> list[str]:
        return self._conflicts("area_chairs", "senior_area_chairs", "program_chairs")

    def _conflicts(self, *committees: str) -> list[str]:
        return [
            self.name(f"{committee}_conflict_id", f"{group}/-/Conflict")
            for committee in committees
            if (group := self.name(f"{committee}_id"))
        ]
