from typing import Any

from django import forms

from openrank.api.tokens import MOST_AUTHOR_DAYS, MOST_STAFF_DAYS, STAFF_SCOPES
from surveys.conferences.models import Conference


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="To tell it from your others.")
    conference = forms.ChoiceField()
    days = forms.IntegerField(
        label="Days until it expires", initial=7, help_text=f"At most {MOST_AUTHOR_DAYS}."
    )
    is_read_only = forms.BooleanField(label="It can only read", required=False)

    other_choices: list[tuple[str, str]] = []

    def __init__(self, conferences: list[Conference], data: Any = None) -> None:
        super().__init__(data)
        self._conferences = {each.slug: each for each in conferences}
        choices = [*((each.slug, each.name) for each in conferences), *self.other_choices]
        self.fields["conference"].choices = choices  # type: ignore[attr-defined]

    def clean_conference(self) -> Conference | None:
        return self._conferences.get(self.cleaned_data["conference"])


class StaffTokenForm(TokenForm):
    scopes = forms.MultipleChoiceField(
        choices=[(scope.value, scope.label) for scope in STAFF_SCOPES],
        widget=forms.CheckboxSelectMultiple,
        help_text="A token never opens more than your roles do.",
    )
    days = forms.IntegerField(
        label="Days until it expires", initial=30, help_text=f"At most {MOST_STAFF_DAYS}."
    )

    other_choices = [("*", "All of mine, and new ones")]
    field_order = ["name", "conference", "scopes"]


class RevokeForm(forms.Form):
    revoke = forms.UUIDField()
