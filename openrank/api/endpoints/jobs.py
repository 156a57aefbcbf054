from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from openrank.api.endpoint import Endpoint, operation
from openrank.api.paging import PageQuery, paged, pages_of
from surveys.conferences.policy import Access
from surveys.jobs.models import Job


class JobSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    title = serializers.CharField()
    state = serializers.ChoiceField(Job.State.values)
    is_finished = serializers.BooleanField(help_text="Done or failed.")
    percent = serializers.IntegerField()
    message = serializers.CharField()
    created_at = serializers.DateTimeField()


class JobQuery(PageQuery):
    state = serializers.ChoiceField(Job.State.values, required=False)


class List(Endpoint):
    @operation("list_jobs", query=JobQuery, returns=pages_of(JobSerializer))
    def get(self, page: int, **filters: str) -> Any:
        """Newest first."""
        return paged(_jobs(self.access).filter(**filters).order_by("-pk"), page)


class One(Endpoint):
    @operation("read_job", returns=JobSerializer)
    def get(self, job_id: int) -> Job:
        return get_object_or_404(_jobs(self.access), pk=job_id)


def _jobs(access: Access) -> QuerySet[Job]:
    return Job.objects.filter(conference_id=access.conference.pk)
