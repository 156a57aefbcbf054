from django.urls import include, path

from openrank.demo import views

urlpatterns = [
    path("admin/<slug:slug>/demo/", views.mailbox, name="demo"),
    path("admin/<slug:slug>/demo/<slug:name>.csv", views.invented_file, name="demo_file"),
    path("", include("openrank.urls")),
]
