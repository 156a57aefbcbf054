from django.urls import path
from django.views.generic import TemplateView

from surveys.accounts.guards import public

_home = public(TemplateView.as_view(template_name="home.html"))

urlpatterns = [
    path("survey/", _home, name="author_home"),
    path("survey/<slug:slug>/<int:number>/", _home, name="survey"),
    path("admin/<slug:slug>/rounds/", _home, name="rounds"),
]
