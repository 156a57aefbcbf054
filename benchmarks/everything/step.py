"""What a line in the table of steps says."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from benchmarks.everything.calls import Call
from benchmarks.everything.cast import Cast

Fields = dict[str, Any] | Callable[[Cast], dict[str, Any]]


@dataclass(frozen=True)
class Step:
    """One thing that someone does, by a page and by the API. Either route may be empty.

    Through each, it is timed several times and rolled back. If it `stays`, it is then done once
    more for good, and its jobs are run. `work` stands in for the routes where no request does it.
    """

    page: str = ""
    api: str = ""
    data: Fields = field(default_factory=dict)  # For both routes,
    _: KW_ONLY
    form: Fields = field(default_factory=dict)  # and what the page,
    json: Fields = field(default_factory=dict)  # or the API, gets beside it.
    given: Sequence[Callable[[Cast], object]] = ()  # Done first, and not timed.
    who: str = ""  # By default, the role that the route's guard asks for.
    shows: str = ""  # See `Call`.
    stays: bool = False
    is_bulk: bool = False  # The request itself has to go through its input.
    inputs: Sequence[str] = ()  # The tables that it and its jobs read, if not all.
    server: Callable[..., Any] | None = None  # Makes the stand-in for OpenReview that it needs.
    work: Callable[[Cast], object] | None = None

    def call(self, cast: Cast, route: str) -> Call:
        for prepare in self.given:
            prepare(cast)
        is_page, data = route == self.page, {}
        for fields in (self.data, self.form if is_page else self.json):
            data |= fields(cast) if callable(fields) else fields
        return Call(cast, route, data, who=self.who, shows=self.shows if is_page else "")

    def __call__(self, cast: Cast) -> None:
        """Do it by its page, so that one step can be `given` for another."""
        call = self.call(cast, self.page)
        call.send()
        call.check()
