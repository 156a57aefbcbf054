from django.urls import path
from django.views.generic import TemplateView

from surveys.accounts.guards import public

_home = public(TemplateView.as_view(template_name="home.html"))

urlpatterns = [
    path("sign-in/", _home, name="account_login"),
    path("survey/link/", _home, name="author_sign_in"),
]
