from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from scoring.runs.jobs import score_again
from scoring.runs.status import latest_job
from surveys.conferences.guards import errors_shown, requires
from surveys.conferences.policy import Access, Action


@requires(Action.ORGANIZE)
def scoring(request: HttpRequest, access: Access) -> HttpResponse:
    conference = access.conference
    if request.method == "POST":
        with errors_shown(request):
            score_again(access)
        return redirect("scoring", conference.slug)
    runs = conference.runs.filter(is_current=True).order_by("-phase")
    return render(request, "runs/scoring.html", {"runs": runs, "job": latest_job(conference)})
