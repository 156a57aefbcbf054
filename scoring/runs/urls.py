from django.urls import path

from scoring.runs import views

urlpatterns = [path("admin/<slug:slug>/scoring/", views.scoring, name="scoring")]
