from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from surveys.accounts.guards import for_staff
from surveys.conferences.forms import NewConferenceForm, SettingsForm
from surveys.conferences.guards import errors_shown, refuse, requires, staff_user
from surveys.conferences.models import Conference, Decision
from surveys.conferences.policy import Access, Action, Denied, require_may_create_conferences
from surveys.conferences.setup import change_settings, create_conference
from surveys.conferences.stages import confirm_decisions


@for_staff
def new_conference(request: HttpRequest) -> HttpResponse:
    user = staff_user(request)
    try:
        require_may_create_conferences(user)
    except Denied as denial:
        return refuse(request, denial)
    form = NewConferenceForm(request.POST or None, initial={"contact_email": user.email})
    if form.is_valid():
        with errors_shown(form):
            return redirect("conference", create_conference(user, **form.cleaned_data).slug)
    context = {"title": "New conference", "form": form, "button": "Create the conference"}
    return render(request, "form_page.html", context)


@requires(Action.ORGANIZE)
def settings(request: HttpRequest, access: Access) -> HttpResponse:
    # A model form writes to its instance as it validates, so it gets a copy.
    form = SettingsForm(
        request.POST or None, instance=Conference.objects.get(pk=access.conference.pk)
    )
    if form.is_valid():
        with errors_shown(form):
            changes = {name: form.cleaned_data[name] for name in form.changed_data}
            change_settings(access, **changes)
            messages.success(request, "The settings are saved.")
            return redirect("conference", access.conference.slug)
    return render(request, "form_page.html", {"title": "Settings", "form": form, "button": "Save"})


@requires(Action.CONFIRM_DECISIONS)
def decisions(request: HttpRequest, access: Access) -> HttpResponse:
    if request.method == "POST":
        with errors_shown(request):
            confirm_decisions(access)
            messages.success(request, "The decisions are final.")
            return redirect("conference", access.conference.slug)
    imported = Decision.objects.current(access.conference)
    counts = imported.values("decision", "accepted").annotate(papers=Count("pk"))
    return render(request, "conferences/decisions.html", {"counts": counts.order_by("-papers")})
