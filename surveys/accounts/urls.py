from allauth.mfa.base import views as mfa
from allauth.mfa.recovery_codes import views as recovery
from allauth.mfa.totp import views as totp
from django.urls import path

from surveys.accounts import openreview, views
from surveys.accounts.guards import for_staff, public

urlpatterns = [
    path("link/<slug:token>/", views.follow_link, name="follow_link"),
    path("sign-out/", views.sign_out, name="account_logout"),
    path("openreview/sign-in/", openreview.start, name="openreview_sign_in"),
    path("openreview/callback/", openreview.callback, name="openreview_callback"),
    # Only allauth's second-factor pages: there are no passwords and no sign-up.
    path("account/code/", public(mfa.authenticate), name="mfa_authenticate"),
    path("account/", for_staff(mfa.index), name="mfa_index"),
    path("account/confirm/", for_staff(mfa.reauthenticate), name="mfa_reauthenticate"),
    path("account/app/", for_staff(totp.activate_totp), name="mfa_activate_totp"),
    path("account/app/remove/", for_staff(totp.deactivate_totp), name="mfa_deactivate_totp"),
    path(
        "account/recovery/",
        for_staff(recovery.view_recovery_codes),
        name="mfa_view_recovery_codes",
    ),
    path(
        "account/recovery/new/",
        for_staff(recovery.generate_recovery_codes),
        name="mfa_generate_recovery_codes",
    ),
    path(
        "account/recovery/download/",
        for_staff(recovery.download_recovery_codes),
        name="mfa_download_recovery_codes",
    ),
]
