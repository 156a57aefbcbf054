from django.core.paginator import Page, Paginator
from django.db.models import QuerySet


class TwoEndedPaginator(Paginator):
    """Has the database count rows off from the nearer end. The order must have no ties."""

    def page(self, number: int | str) -> Page:
        page, rows = super().page(number), self.object_list
        if isinstance(rows, QuerySet) and page.number > (self.num_pages + 1) / 2:
            after, before = self.count - page.end_index(), page.start_index() - 1
            page.object_list = list(rows.reverse()[after : self.count - before])[::-1]
        return page
