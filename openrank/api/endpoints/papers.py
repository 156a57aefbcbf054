"""How the committee's endpoints name a paper."""

from rest_framework import serializers

from openrank.api.parsing import Id, Input


class PaperSerializer(serializers.Serializer):
    paper_id = serializers.CharField()
    number = serializers.IntegerField(allow_null=True)
    title = serializers.CharField()


class PaperIdSerializer(Input):
    paper_id = Id()  # In a body, since a platform's id may hold anything, even a slash.
