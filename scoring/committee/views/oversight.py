from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from scoring.committee.follow_up import ask_for_another_look, mark_handled, reopen_flag
from scoring.committee.forms import LineForm, NoteForm, WorklistForm
from scoring.committee.line import line_setting, set_line
from scoring.committee.oversight import SHOW, NoSuchPaper, paper_detail, worklist
from scoring.runs.models import Span
from surveys.conferences.guards import errors_shown, requires
from surveys.conferences.policy import Access, Action


@contextmanager
def or_not_found() -> Iterator[None]:
    try:
        yield
    except NoSuchPaper:
        raise Http404 from None


@requires(Action.SEE_SCORES)
def papers(request: HttpRequest, access: Access) -> HttpResponse:
    form = WorklistForm(request.GET)
    query = form.query()
    context = {
        "form": form,
        "query": query,
        "work": worklist(access, query),
        "shows": SHOW.items(),
        "spans": Span.choices,
        "directs": access.offers(Action.DIRECT_REVIEW),
    }
    return render(request, "committee/oversight.html", context)


@requires(Action.SEE_SCORES)
def paper(request: HttpRequest, access: Access, handle: str) -> HttpResponse:
    form = NoteForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with errors_shown(form), or_not_found():
            mark_handled(access, handle, form.cleaned_data["note"])
            messages.success(request, "The flag is marked as handled.")
            return redirect("oversight_paper", access.conference.slug, handle)
    return _paper_page(request, access, handle, form)


def _paper_page(request: HttpRequest, access: Access, handle: str, form: NoteForm) -> HttpResponse:
    with or_not_found():
        detail = paper_detail(access, handle)
    form.initial["note"] = detail.note
    context = {"detail": detail, "paper": detail.paper, "form": form}
    return render(request, "committee/paper.html", context)


@requires(Action.SEE_SCORES)
@require_POST
def reopen(request: HttpRequest, access: Access, handle: str) -> HttpResponse:
    with or_not_found():
        reopen_flag(access, handle)
    return redirect("oversight_paper", access.conference.slug, handle)


@requires(Action.SEE_SCORES)
@require_POST
def ask(request: HttpRequest, access: Access, handle: str) -> HttpResponse:
    with errors_shown(request), or_not_found():
        ask_for_another_look(access, handle)
        messages.success(request, "The area chair has been asked, with no reason given.")
    if request.POST.get("note", "").strip() not in ("", request.POST.get("saved_note")):
        messages.warning(request, "Your note below is not saved yet.")
        return _paper_page(request, access, handle, NoteForm(request.POST))
    return redirect("oversight_paper", access.conference.slug, handle)


@requires(Action.DIRECT_REVIEW)
def line(request: HttpRequest, access: Access) -> HttpResponse:
    posted = request.POST if request.method == "POST" else None
    form = LineForm(posted, initial=line_setting(access))
    if form.is_valid():
        with errors_shown(form):
            set_line(access, **form.cleaned_data)
            return redirect("oversight", access.conference.slug)
    context = {
        "title": "Acceptance line",
        "lead": "A paper is flagged where its isotonic score and its area chair's recommendation "
        "lie on different sides of this line. With both fields empty, the rate is the share of "
        "recommendations that are to accept.",
        "form": form,
        "button": "Set the line",
    }
    return render(request, "form_page.html", context)
