"""The organizer's mail page, and the steps that start from it."""

from zoneinfo import ZoneInfo

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from surveys.accounts.links import absolute_url
from surveys.conferences.guards import errors_shown, requires
from surveys.conferences.policy import Access, Action
from surveys.mail import mailings
from surveys.mail.forms import RateForm, ReminderForm
from surveys.mail.listing import mail_status
from surveys.mail.outbox import sender_of
from surveys.mail.wording import WHEN_SENT
from surveys.rounds.participants import deadline_text


@requires(Action.ORGANIZE)
def mail(request: HttpRequest, access: Access) -> HttpResponse:
    context = {
        "status": mail_status(access),
        "job": mailings.queueing_jobs(access.conference).order_by("pk").last(),
        "is_configured": settings.MAIL_IS_CONFIGURED,
        "public_page": absolute_url(reverse("public_page", args=[access.conference.slug])),
        "templates": WHEN_SENT.items(),
    }
    return render(request, "mail/mail.html", context)


@requires(Action.ORGANIZE)
@require_POST
def invite(request: HttpRequest, access: Access, number: int) -> HttpResponse:
    with errors_shown(request):
        mailings.send_invitations(access, number)
        messages.success(request, "Invitations are on their way to all who have not had one.")
    return redirect("mail", access.conference.slug)


@requires(Action.ORGANIZE)
def remind(request: HttpRequest, access: Access, number: int) -> HttpResponse:
    round_ = get_object_or_404(access.conference.rounds, number=number, opened_at__isnull=False)
    form = ReminderForm(request.POST if request.method == "POST" else None)
    with timezone.override(ZoneInfo(round_.time_zone)):
        is_valid = form.is_valid()
    if is_valid:
        with errors_shown(form):
            mailings.schedule_reminder(access, number, form.cleaned_data["send_at"])
            messages.success(request, "The reminder is scheduled.")
            return redirect("mail", access.conference.slug)
    context = {
        "title": "Add a reminder",
        "lead": "It goes to the authors who have not responded by then. Give the time in the "
        f"zone of the deadline, which is {deadline_text(round_)}.",
        "form": form,
        "button": "Schedule the reminder",
    }
    return render(request, "form_page.html", context)


@requires(Action.ORGANIZE)
@require_POST
def cancel(request: HttpRequest, access: Access, reminder_id: int) -> HttpResponse:
    with errors_shown(request):
        mailings.cancel_reminder(access, reminder_id)
        messages.success(request, "The reminder is cancelled.")
    return redirect("mail", access.conference.slug)


@requires(Action.ORGANIZE)
def rate(request: HttpRequest, access: Access) -> HttpResponse:
    initial = {"per_minute": sender_of(access.conference).per_minute}
    form = RateForm(request.POST or None, initial=initial)
    if form.is_valid():
        with errors_shown(form):
            mailings.set_send_rate(access, form.cleaned_data["per_minute"])
            messages.success(request, "The send rate is saved.")
            return redirect("mail", access.conference.slug)
    context = {"title": "Send rate", "form": form, "button": "Save the rate"}
    return render(request, "form_page.html", context)
