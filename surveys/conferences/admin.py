"""Django's admin change list (search, sort, filter, paging), confined to one conference.

No model is registered on an admin site, so there are no global lists, edit forms, history or
autocomplete to fence off: a list exists only where `as_view` mounts it behind the policy.
"""

from typing import Any, ClassVar

from django.contrib import admin
from django.contrib.admin.views.main import SEARCH_VAR, ChangeList
from django.db import models
from django.http import HttpRequest, HttpResponse

from surveys.accounts.guards import View
from surveys.conferences.guards import requires
from surveys.conferences.paging import TwoEndedPaginator
from surveys.conferences.policy import Access, Action

FEW_MATCHES = 200


class PlainChangeList(ChangeList):
    def _get_deterministic_ordering(self, ordering: list[Any]) -> list[Any]:
        # Django would append "-pk", so that no index serves the order and every tie is sorted in.
        return [*ordering, "pk"]

    def get_results(self, request: HttpRequest) -> None:
        """Find the page's keys, which an index can do alone, and only then read their rows."""
        super().get_results(request)
        keys = list(self.result_list if self.multi_page else self.paginator.object_list)
        # Given the list's conditions again, SQLite would go through all the rows that meet them.
        source = self.queryset if self.queryset.query.annotations else self.model._base_manager
        rows = source.in_bulk(keys)
        self.result_list = [rows[key] for key in keys if key in rows]


class RecordList(admin.ModelAdmin):
    """A read-only list. A subclass sets `record`, `action`, `heading` and `empty`, and `rows`.

    An instance serves one request, so columns can use `self.access`.
    """

    record: ClassVar[type[models.Model]]
    action: ClassVar[Action]
    heading: ClassVar[str]
    empty: ClassVar[str]  # What to do when there is nothing to list.

    actions = None
    change_list_template = "admin/records.html"
    empty_value_display = ""
    list_display_links = None
    list_max_show_all = 0
    list_per_page = 50
    ordering: ClassVar[Any] = ("pk",)
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False

    def __init__(self, access: Access) -> None:
        super().__init__(self.record, admin.site)
        self.access = access

    def rows(self) -> models.QuerySet[Any]:
        raise NotImplementedError

    @classmethod
    def as_view(cls) -> View:
        def view(request: HttpRequest, access: Access) -> HttpResponse:
            return cls(access).show(request)

        return requires(cls.action)(view)

    def show(self, request: HttpRequest, **context: Any) -> HttpResponse:
        return self.changelist_view(
            request, {"title": self.heading, "empty": self.empty, **context}
        )

    def get_queryset(self, request: HttpRequest) -> models.QuerySet[Any]:
        return self.rows()

    def get_paginator(
        self, request: HttpRequest, queryset: Any, per_page: int, *args: Any, **kwargs: Any
    ) -> TwoEndedPaginator:
        """Find few matches in one pass, where counting and listing them would take one each."""
        keys = queryset.values_list("pk", flat=True)
        if request.GET.get(SEARCH_VAR) and len(first := list(keys[:FEW_MATCHES])) < FEW_MATCHES:
            keys = first
        return TwoEndedPaginator(keys, per_page)

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return PlainChangeList

    def lookup_allowed(self, lookup: str, value: Any, request: HttpRequest | None = None) -> bool:
        """Allow only the filters on show. Any other lookup could probe a hidden column."""
        return lookup.removesuffix("__exact") in self.list_filter

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return True  # `as_view` has asked the policy.

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
