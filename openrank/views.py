"""The pages from which everyone starts."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from surveys.accounts.guards import for_staff, public
from surveys.accounts.sessions import author_address
from surveys.conferences.guards import requires, staff_user
from surveys.conferences.policy import Access, Action, conferences_of


@public
def home(request: HttpRequest) -> HttpResponse:
    if request.user.is_authenticated:
        return redirect("admin_home")
    if author_address(request):
        return redirect("author_home")
    return render(request, "home.html")


@for_staff
def admin_home(request: HttpRequest) -> HttpResponse:
    conferences = conferences_of(staff_user(request))
    return render(request, "conferences/list.html", {"conferences": conferences})


@requires(Action.VISIT)
def conference(request: HttpRequest, access: Access) -> HttpResponse:
    return render(request, "conferences/overview.html")
