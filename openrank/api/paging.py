"""Every long list comes as `results`, `count`, `page` and `pages`."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers

from openrank.api.errors import ApiError
from openrank.api.parsing import Input
from scoring.committee.listing import PAGE_SIZE, Listing, page_of


class PageQuery(Input):
    page = serializers.IntegerField(
        min_value=1, max_value=1_000_000, default=1, help_text=f"Each holds {PAGE_SIZE} results."
    )


class Paged(serializers.Serializer):
    """Shows an object whose `listing` is a `Listing`. A subclass adds `results`."""

    count = serializers.IntegerField(source="listing.count")
    page = serializers.IntegerField(source="listing.page")
    pages = serializers.IntegerField(source="listing.pages")


def results(row: type[serializers.Serializer]) -> serializers.BaseSerializer:
    return row(many=True, source="listing.rows")


@cache
def pages_of(row: type[serializers.Serializer]) -> type[Paged]:
    name = row.__name__.removesuffix("Serializer")
    return type(f"{name}Page", (Paged,), {"results": results(row)})


def paged(rows: QuerySet[Any] | Sequence[Any], number: int) -> dict[str, Listing[Any]]:
    page = page_of(rows, number)  # type: ignore[arg-type]
    listing: Listing[Any] = Listing.of(page, page)
    require_page(listing, number)
    return {"listing": listing}


def require_page(listing: Listing[Any], number: int) -> None:
    """A page shows the last one in place of any beyond it, on which a script would loop."""
    if listing.page != number:
        raise ApiError(404, f"There is no page {number}. The last is {listing.pages}.")
