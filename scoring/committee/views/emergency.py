from collections.abc import Callable

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from scoring.committee.bands import area_view, mark_looked_again
from scoring.committee.downloads import initial_reviewers_csv, plan_csv, plan_hotcrp_tags
from scoring.committee.forms import BudgetForm, PaperForm, PublishForm
from scoring.committee.models import Band
from scoring.committee.plans import can_draft, draft_plan, publish_plan, read_plan
from surveys.accounts.guards import View
from surveys.conferences.guards import errors_shown, requires
from surveys.conferences.policy import Access, Action


@requires(Action.DIRECT_REVIEW)
def plan(request: HttpRequest, access: Access) -> HttpResponse:
    form = BudgetForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with errors_shown(form):
            draft_plan(access, **form.cleaned_data)
            return redirect("emergency_plan", access.conference.slug)
    band = request.GET.get("band", "")
    band = band if band in Band.values else ""
    view = read_plan(access, band=band, page=request.GET.get("page", 1))
    form.initial["budget"] = view and view.budget
    context = {"plan": view, "band": band, "form": form, "can_draft": can_draft(access.conference)}
    return render(request, "committee/plan.html", context)


@requires(Action.DIRECT_REVIEW)
@require_POST
def publish(request: HttpRequest, access: Access) -> HttpResponse:
    if (form := PublishForm(request.POST)).is_valid():
        with errors_shown(request):
            publish_plan(access, **form.cleaned_data)
            messages.success(request, "The plan is published. Area chairs now see their part.")
    return redirect("emergency_plan", access.conference.slug)


def _download(content_of: Callable[[Access], bytes], name: str) -> View:
    @requires(Action.DIRECT_REVIEW)
    def view(request: HttpRequest, access: Access) -> HttpResponse:
        slug = access.conference.slug
        with errors_shown(request):
            disposition = content_disposition_header(True, f"{slug}-{name}.csv")
            headers = {
                "Content-Type": "text/csv; charset=utf-8",
                "Content-Disposition": disposition,
            }
            return HttpResponse(content_of(access), headers=headers)
        return redirect("emergency_plan", slug)

    return view


initial_file = _download(initial_reviewers_csv, "initial-reviewers")
plan_file = _download(plan_csv, "emergency-reviewers")
hotcrp_file = _download(plan_hotcrp_tags, "hotcrp-tags")


@requires(Action.SEE_BANDS)
def bands(request: HttpRequest, access: Access) -> HttpResponse:
    if (form := PaperForm(request.POST or None)).is_valid():
        with errors_shown(request):
            mark_looked_again(access, **form.cleaned_data)
            messages.success(request, "Thank you. The senior chairs can see that you have looked.")
        return redirect("bands", access.conference.slug)
    area = area_view(access, page=request.GET.get("page", 1))
    return render(request, "committee/bands.html", {"area": area})
