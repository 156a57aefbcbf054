"""The ranking page. Its script asks for JSON, so that saving renders no template."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from surveys.accounts.guards import View, declare, for_authors
from surveys.accounts.sessions import author_address
from surveys.errors import OpenRankError
from surveys.rounds.arms import arm_of
from surveys.rounds.own_data import Standing, in_words, standing_of
from surveys.rounds.participants import NoSuchSurvey, Participant, find_participant
from surveys.rounds.responses import Invalid, Stale, save_draft, submit_response
from surveys.rounds.sheet import Sheet, read_sheet, sheet_context, stored_sheet
from surveys.rounds.storage import Closed, NotSaved

STATUSES: dict[type[OpenRankError], int] = {Invalid: 400, Closed: 409, Stale: 409, NotSaved: 503}


def for_participants(view: Callable[..., HttpResponseBase]) -> View:
    """Call the view with the `Participant` that the sign-in and the URL name."""

    @for_authors
    def found(request: HttpRequest, address: str, slug: str, number: int) -> HttpResponseBase:
        try:
            participant = find_participant(address, slug, number)
        except NoSuchSurvey:
            raise Http404 from None
        return view(request, participant)

    @wraps(view)
    def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        # A filled-in survey names its author, whose sign-in may have ended or been replaced.
        if (owner := request.POST.get("owner")) and owner != author_address(request):
            return _ask_to_sign_in(request)
        return found(request, **kwargs)

    return declare(guarded, "author")


def page_url(name: str, participant: Participant) -> str:
    return reverse(name, args=[participant.conference.slug, participant.round.number])


@for_participants
def survey(request: HttpRequest, participant: Participant) -> HttpResponseBase:
    if request.method == "POST":
        return _submit(request, participant)
    standing = standing_of(participant)
    if not standing.can_respond:
        return redirect(page_url("own_response", participant))
    return _show(request, standing, stored_sheet(standing))


@for_participants
@require_POST
def draft(request: HttpRequest, participant: Participant) -> HttpResponse:
    sheet = read_sheet(participant, request.POST)
    try:
        saved = save_draft(
            participant,
            tiers=sheet.tiers,
            answers=sheet.answers,
            replaces=sheet.version,
            replaces_draft=sheet.draft_version,
            tab=sheet.tab,
            seconds_spent=sheet.seconds,
        )
    except OpenRankError as error:
        return JsonResponse({"message": str(error)}, status=STATUSES[type(error)])
    return JsonResponse({"version": saved.version})


def _submit(request: HttpRequest, participant: Participant) -> HttpResponseBase:
    sheet = read_sheet(participant, request.POST)
    try:
        response = submit_response(
            participant,
            tiers=sheet.tiers,
            answers=sheet.answers,
            consent=sheet.consent,
            consent_version=sheet.consent_version,
            replaces=sheet.version,
            seconds_spent=sheet.seconds if "started" in request.POST else None,
        )
    except OpenRankError as error:
        status = STATUSES.get(type(error), 400)
        if _wants_json(request):
            return JsonResponse({"message": str(error)}, status=status)
        refusal = _show(request, standing_of(participant), sheet, error)
        refusal.status_code = status
        return refusal
    if _wants_json(request):
        return JsonResponse({"version": response.version})
    return redirect(page_url("own_response", participant))


def _show(
    request: HttpRequest, standing: Standing, sheet: Sheet, error: OpenRankError | None = None
) -> HttpResponse:
    participant, response = standing.participant, standing.response
    problems = error.problems if isinstance(error, Invalid) else {}
    context = sheet_context(participant, sheet, arm_of(participant, response), problems)
    context |= {"standing": standing, "error": error}
    if isinstance(error, Stale) and response:
        sheet.version = error.version  # Now that they are told, they may replace it.
        context["newer_tiers"] = in_words(participant, response)[0]
    return render(request, "rounds/survey.html", context)


def _ask_to_sign_in(request: HttpRequest) -> HttpResponse:
    """Hand back what was sent, in a form that sends it again."""
    if _wants_json(request):
        return JsonResponse({"message": "Your sign-in has ended."}, status=401)
    fields = {name: value for name, value in request.POST.items() if name != "csrfmiddlewaretoken"}
    context = {"fields": fields.items(), "owner": fields["owner"]}
    return render(request, "rounds/signed_out.html", context, status=401)


def _wants_json(request: HttpRequest) -> bool:
    return request.META.get("HTTP_ACCEPT") == "application/json"
