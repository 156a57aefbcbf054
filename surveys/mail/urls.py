from django.urls import path

from surveys.mail.views import sign_in

urlpatterns = [
    path("sign-in/", sign_in.staff_sign_in, name="account_login"),
    path("my-link/", sign_in.author_sign_in, name="author_sign_in"),
    path("c/<slug:slug>/", sign_in.public_page, name="public_page"),
]
