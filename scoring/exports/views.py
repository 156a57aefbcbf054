from functools import partial

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from scoring.exports.models import Export
from scoring.exports.operations import (
    export_file,
    own_exports,
    releasable_exports,
    release_export,
    request_export,
    whom_to_ask,
)
from surveys.conferences.guards import errors_shown, requires
from surveys.conferences.policy import Access, Action
from surveys.jobs.files import download

# The report is one file with its styles inside. It runs no script, and gets no origin.
REPORT_POLICY = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:"


class RequestForm(forms.Form):
    kind = forms.ChoiceField(choices=Export.Kind.choices)


@requires(Action.ANALYSE)
def exports(request: HttpRequest, access: Access) -> HttpResponse:
    form = RequestForm(request.POST or None)
    if form.is_valid():
        request_export(access, form.cleaned_data["kind"])
        return redirect("exports", access.conference.slug)
    mine = list(own_exports(access))
    context = {
        "form": form,
        "whom_to_ask": partial(whom_to_ask, access),
        "reports": [export for export in mine if not export.has_rows],
        "rows": [export for export in mine if export.has_rows],
    }
    return render(request, "exports/exports.html", context)


@requires(Action.ANALYSE)
def archive(request: HttpRequest, access: Access, export_id: int) -> HttpResponseBase:
    export = get_object_or_404(own_exports(access), pk=export_id)
    return download(export_file(access, export), "application/zip")


@requires(Action.ANALYSE)
def report(request: HttpRequest, access: Access, export_id: int) -> HttpResponse:
    export = get_object_or_404(own_exports(access), pk=export_id)
    page = export_file(access, export, report_only=True).read()
    return HttpResponse(page, headers={"Content-Security-Policy": REPORT_POLICY})


@requires(Action.RELEASE_ROWS)
def releases(request: HttpRequest, access: Access) -> HttpResponse:
    return render(request, "exports/releases.html", {"exports": releasable_exports(access)})


@requires(Action.RELEASE_ROWS)
@require_POST
def release(request: HttpRequest, access: Access, export_id: int) -> HttpResponse:
    export = get_object_or_404(releasable_exports(access), pk=export_id)
    with errors_shown(request):
        release_export(access, export)
        messages.success(request, f"{export.requested_by} can now download the export.")
    return redirect("releases", access.conference.slug)
