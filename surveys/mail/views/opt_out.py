from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.csrf import csrf_exempt

from surveys.accounts.guards import public
from surveys.mail.opt_out import has_opted_out, opt_in, opt_out, read_token


@public
@csrf_exempt  # A mail program posts here by itself (RFC 8058). The signed token is the proof.
def opt_out_page(request: HttpRequest, token: str) -> HttpResponse:
    if not (found := read_token(token)):
        return render(request, "mail/opt_out_unknown.html", status=404)
    conference, address = found
    if request.method == "POST":
        (opt_in if "resume" in request.POST else opt_out)(conference, address)
    context = {
        "conference": conference,
        "address": address,
        "has_opted_out": has_opted_out(conference, address),
    }
    return render(request, "mail/opt_out.html", context)
