from typing import ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import PermissionsMixin
from django.db import models


class UserManager(BaseUserManager["User"]):
    def for_address(self, address: str) -> "User":
        unusable = make_password(None)
        return self.get_or_create(email=address.lower(), defaults={"password": unusable})[0]


class User(AbstractBaseUser, PermissionsMixin):
    """A member of staff. Authors need no account: their session holds a proven address."""

    email = models.EmailField(unique=True)
    may_create_conferences = models.BooleanField(default=False)

    objects: ClassVar[UserManager] = UserManager()

    USERNAME_FIELD = "email"
    is_staff = False  # Django's admin asks. Here only the policy opens anything.


class SignInLink(models.Model):
    class Purpose(models.TextChoices):
        AUTHOR = "author"
        STAFF = "staff"

    token_hash = models.CharField(max_length=64, primary_key=True)
    address = models.EmailField()
    purpose = models.CharField(max_length=10, choices=Purpose)
    destination = models.CharField(max_length=200)
    expires_at = models.DateTimeField(db_index=True)


class RateCount(models.Model):
    """How often something happened in the current window of a rate limit."""

    key = models.CharField(max_length=64, primary_key=True)
    count = models.IntegerField()
    expires_at = models.DateTimeField(db_index=True)
