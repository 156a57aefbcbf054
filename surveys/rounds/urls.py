from django.urls import path
from django.views.generic import TemplateView

from surveys.accounts.guards import public

urlpatterns = [
    path("survey/", public(TemplateView.as_view(template_name="home.html")), name="author_home"),
]
