from datetime import timedelta
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.core import context
from allauth.mfa.models import Authenticator
from django.http import HttpRequest
from django.utils import timezone

from surveys.accounts.limits import client_address


class AccountAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def is_reauthentication_required(self, *, app: str) -> bool:
        """Ask for a code before changing the second factor, unless it was set up just now."""
        return Authenticator.objects.filter(
            user=context.request.user, created_at__lt=timezone.now() - timedelta(minutes=10)
        ).exists()

    def get_client_ip(self, request: HttpRequest) -> str:
        return client_address(request)

    def add_message(
        self, request: HttpRequest, level: int, message_template: str = "", *args: Any, **kw: Any
    ) -> None:
        if not message_template.endswith("logged_in.txt"):  # The header already shows it.
            super().add_message(request, level, message_template, *args, **kw)
