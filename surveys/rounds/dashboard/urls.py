from django.urls import path

from surveys.rounds.dashboard import views

urlpatterns = [
    path("admin/<slug:slug>/responses/", views.responses, name="responses"),
    path("admin/<slug:slug>/responses/<int:number>/", views.responses, name="round_responses"),
    path(
        "admin/<slug:slug>/responses/<int:number>/who/", views.respondent_list, name="respondents"
    ),
]
