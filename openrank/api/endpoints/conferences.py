from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers

from openrank.api.endpoint import Endpoint, operation
from openrank.api.needs import conferences_in_reach
from openrank.api.paging import PageQuery, paged, pages_of
from openrank.api.parsing import Id, Input, Many, Moment, Number
from surveys.conferences.models import Conference, Role
from surveys.conferences.policy import Access
from surveys.conferences.roles import MAX_IDENTITIES, declare_identities, grant_roles, revoke_role
from surveys.conferences.setup import SETTINGS, change_settings, create_conference
from surveys.conferences.stages import confirm_decisions

MOST_ADDRESSES = 5_000


class ConferenceSummarySerializer(serializers.ModelSerializer):
    class Meta:
        model = Conference
        fields = read_only_fields = ("slug", "name", "mode", "stage")


class ConferenceSerializer(serializers.ModelSerializer):
    contact_email = serializers.CharField()
    privacy_url = serializers.CharField(help_text="Empty if there is none.")

    class Meta:
        model = Conference
        fields = read_only_fields = ("slug", "stage", *SETTINGS)


class SettingsSerializer(Input, serializers.ModelSerializer):
    review_release = Moment(required=False)
    lowest_score = Number(required=False)
    highest_score = Number(required=False)

    class Meta:
        model = Conference
        fields: tuple[str, ...] = SETTINGS
        extra_kwargs: dict[str, Any] = {name: {"required": False} for name in SETTINGS}


class NewConferenceSerializer(SettingsSerializer):
    review_release = Moment()

    class Meta(SettingsSerializer.Meta):
        fields = ("slug", *SETTINGS)
        extra_kwargs = {}


class StandingSerializer(serializers.Serializer):
    roles = serializers.ListField(child=serializers.ChoiceField(Role.values))
    identities = serializers.ListField(
        child=serializers.CharField(), allow_null=True, help_text="Null until they are declared."
    )


class DeclarationSerializer(Input):
    identities = Many(
        child=Id(), max_length=MAX_IDENTITIES, help_text="Addresses or profile ids. May be empty."
    )


class GrantSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    address = serializers.CharField()
    role = serializers.ChoiceField(Role.choices)
    granted_by = serializers.CharField()
    granted_at = serializers.DateTimeField()


class NewGrantsSerializer(Input):
    role = serializers.ChoiceField(Role.choices)
    addresses = Many(
        child=serializers.EmailField(max_length=254), min_length=1, max_length=MOST_ADDRESSES
    )


class GrantedSerializer(serializers.Serializer):
    granted = GrantSerializer(many=True)


class List(Endpoint):
    @operation("list_conferences", query=PageQuery, returns=pages_of(ConferenceSummarySerializer))
    def get(self, page: int) -> Any:
        return paged(conferences_in_reach(self.token), page)

    @operation(
        "create_conference", body=NewConferenceSerializer, returns=ConferenceSerializer, status=201
    )
    def post(self, **settings: Any) -> Conference:
        """You become its organizer, program chair and analyst."""
        return create_conference(self.user, **settings)


class One(Endpoint):
    @operation("read_conference", returns=ConferenceSerializer)
    def get(self) -> Conference:
        return self.access.conference

    @operation("change_settings", body=SettingsSerializer, returns=ConferenceSerializer)
    def patch(self, **settings: Any) -> Conference:
        """Once the round has opened, what the consent text promises can only be tightened."""
        change_settings(self.access, **settings)
        return self.access.conference


class Decisions(Endpoint):
    @operation("confirm_decisions", returns=ConferenceSerializer)
    def post(self) -> Conference:
        """Say that authors have been notified of the imported decisions. It cannot be undone."""
        confirm_decisions(self.access)
        return self.access.conference


class Identities(Endpoint):
    @operation("read_own_roles_and_identities", returns=StandingSerializer)
    def get(self) -> Any:
        return _standing(self.access)

    @operation("declare_identities", body=DeclarationSerializer, returns=StandingSerializer)
    def post(self, identities: list[str]) -> Any:
        """Name the other addresses under which you submit papers, or none.

        It comes before any view that rests on rankings. A link cannot be removed.
        """
        declare_identities(self.access, identities)
        return _standing(Access(self.user, self.access.conference))


class Roles(Endpoint):
    @operation("list_roles", query=PageQuery, returns=pages_of(GrantSerializer))
    def get(self, page: int) -> Any:
        return paged(self.access.conference.grants.order_by("pk"), page)

    @operation("grant_roles", body=NewGrantsSerializer, returns=GrantedSerializer)
    def post(self, role: str, addresses: list[str]) -> Any:
        """Those who do not hold the role yet get it, and an invitation by mail."""
        return {"granted": grant_roles(self.access, [(address, role) for address in addresses])}


class OneRole(Endpoint):
    @operation("revoke_role")
    def delete(self, grant_id: int) -> None:
        revoke_role(self.access, get_object_or_404(self.access.conference.grants, pk=grant_id))


def _standing(access: Access) -> dict[str, Any]:
    return {"roles": sorted(access.roles), "identities": access.declared_identities}
