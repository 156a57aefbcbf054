"""An author's other pages: their conferences, their response, and taking it back."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from surveys.accounts.guards import for_authors
from surveys.conferences.guards import errors_shown
from surveys.rounds import own_data
from surveys.rounds.forms import ReportForm
from surveys.rounds.moves import confirm_move, new_address
from surveys.rounds.participants import Participant, conferences_of_author, participant_in
from surveys.rounds.reports import own_reports, report_paper
from surveys.rounds.responses import discard_draft
from surveys.rounds.views.survey import for_participants, page_url


@for_authors
def home(request: HttpRequest, address: str) -> HttpResponse:
    surveys = [
        own_data.standing_of(participant_in(round_, address))
        for conference in conferences_of_author(address)
        for round_ in conference.rounds.filter(opened_at__isnull=False).order_by("-number")
    ]
    surveys.sort(key=lambda standing: not standing.can_respond)
    waiting = next((each for each in surveys if each.can_respond and not each.response), None)
    return render(request, "rounds/home.html", {"surveys": surveys, "waiting": waiting})


@for_participants
def response(request: HttpRequest, participant: Participant) -> HttpResponse:
    standing = own_data.standing_of(participant)
    context = {
        "conference": participant.conference,
        "round": participant.round,
        "participant": participant,
        "standing": standing,
        "response": standing.response,
        "new_address": new_address(participant, standing.response),
    }
    if standing.response:
        context["tiers"], context["answers"] = own_data.in_words(participant, standing.response)
    return render(request, "rounds/response.html", context)


@for_participants
def download(request: HttpRequest, participant: Participant) -> HttpResponse:
    reply = JsonResponse(
        own_data.personal_data(participant), json_dumps_params={"indent": 2, "ensure_ascii": False}
    )
    name = f"{participant.conference.slug}-round-{participant.round.number}.json"
    reply["Content-Disposition"] = str(content_disposition_header(True, name))
    return reply


@for_participants
def delete(request: HttpRequest, participant: Participant) -> HttpResponse:
    if request.method == "POST":
        with errors_shown(request):
            own_data.delete_response(participant)
            messages.success(request, "Your response and your draft are deleted.")
        return redirect(page_url("own_response", participant))
    return _confirm(
        request,
        participant,
        "Delete my response",
        "This deletes your ranking, answers, draft and reports for good. You can respond again "
        "while the round is open.",
    )


@for_participants
def leave(request: HttpRequest, participant: Participant) -> HttpResponse:
    if request.method == "POST":
        with errors_shown(request):
            own_data.leave_research(participant)
            messages.success(request, "You have left the research data.")
        return redirect(page_url("own_response", participant))
    return _confirm(
        request,
        participant,
        "Leave the research data",
        "What you have submitted to this conference, in either round, will be in no report or "
        "export made from now on. Files already downloaded cannot be called back. If your ranking "
        "advises the committee, what they see does not change, or leaving would be a way to move "
        "scores.",
    )


@for_participants
@require_POST
def discard(request: HttpRequest, participant: Participant) -> HttpResponse:
    with errors_shown(request):
        discard_draft(participant)
        messages.success(request, "Your draft is discarded.")
    return redirect(page_url("survey", participant))


@for_participants
@require_POST
def move(request: HttpRequest, participant: Participant) -> HttpResponse:
    with errors_shown(request):
        confirm_move(participant, to=request.POST.get("to", ""))
    return redirect(page_url("own_response", participant))


@for_participants
def report(request: HttpRequest, participant: Participant) -> HttpResponse:
    form = ReportForm(participant, request.POST if request.method == "POST" else None)
    if form.is_valid():
        with errors_shown(form):
            report_paper(participant, paper_id=form.paper_id, note=form.cleaned_data["note"])
            messages.success(request, "Your report is saved for the organizers.")
            return redirect(page_url("report_paper", participant))
    context = {
        "conference": participant.conference,
        "round": participant.round,
        "title": "Report a wrong list of papers",
        "button": "Send the report",
        "form": form,
        "reports": [
            (each, participant.papers.get(each.paper_id)) for each in own_reports(participant)
        ],
    }
    return render(request, "rounds/report.html", context)


def _confirm(request: HttpRequest, participant: Participant, step: str, lead: str) -> HttpResponse:
    context = {
        "conference": participant.conference,
        "title": step,
        "button": step,
        "lead": lead,
        "back": page_url("own_response", participant),
    }
    return render(request, "rounds/confirm.html", context)
