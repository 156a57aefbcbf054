from django.urls import include, path

from scoring.committee.views import awards, emergency, oversight

pages = [
    path("oversight/", oversight.papers, name="oversight"),
    path("oversight/line/", oversight.line, name="acceptance_line"),
    path("oversight/papers/<slug:handle>/", oversight.paper, name="oversight_paper"),
    path("oversight/papers/<slug:handle>/reopen/", oversight.reopen, name="reopen_flag"),
    path("oversight/papers/<slug:handle>/ask/", oversight.ask, name="ask_area_chair"),
    path("papers/", emergency.bands, name="bands"),
    path("emergency/", emergency.plan, name="emergency_plan"),
    path("emergency/publish/", emergency.publish, name="publish_plan"),
    path("emergency/initial.csv", emergency.initial_file, name="initial_reviewers_file"),
    path("emergency/plan.csv", emergency.plan_file, name="plan_file"),
    path("emergency/hotcrp.csv", emergency.hotcrp_file, name="plan_hotcrp_file"),
    path("awards/", awards.awards, name="awards"),
    path("awards/remove/", awards.remove, name="remove_nominee"),
]

urlpatterns = [path("committee/<slug:slug>/", include(pages))]
