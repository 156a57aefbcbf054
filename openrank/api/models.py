import uuid

from allauth.mfa.models import Authenticator
from django.db import models
from django.utils import timezone

from surveys.accounts.models import User
from surveys.conferences.models import Conference


class Scope(models.TextChoices):
    ORGANIZE = "organize", "Organize: settings, roles, imports, jobs, rounds and invitations"
    COMMITTEE = "committee", "Committee: oversight, emergency reviewers and awards"
    APPROVE = "approve", "Approve: confirm decisions, release row-level exports"
    EXPORTS = "exports", "Exports: request and download them"
    RESPOND = "respond", "Respond: an author's own survey and response"


class Token(models.Model):
    """A key to the API. It belongs to a member of staff or to an author, never to both."""

    # Not a serial number, whose gaps would let staff count authors' tokens.
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    secret_hash = models.CharField(max_length=64, unique=True)
    name = models.CharField(max_length=100)
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    # The authenticator app that its maker had passed. With any other, the token is void.
    second_factor = models.ForeignKey(Authenticator, models.CASCADE, null=True, related_name="+")
    author = models.TextField(default="", db_index=True)
    # Null for a staff token that serves all of its owner's conferences.
    conference = models.ForeignKey(Conference, models.CASCADE, null=True, related_name="+")
    scopes = models.JSONField()
    is_read_only = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(db_index=True)
    last_used_on = models.DateField(null=True)

    class Meta:
        constraints = [
            models.CheckConstraint(
                name="one_token_owner",
                condition=models.Q(user__isnull=False, author="")
                | (models.Q(user=None, conference__isnull=False) & ~models.Q(author="")),
            )
        ]

    @property
    def address(self) -> str:
        return self.user.email if self.user else self.author
