"""Clearing up after fetches. Each step writes only if there is something to do."""

from django.db.models import Q, QuerySet
from django.utils import timezone

from surveys.imports.models import Import
from surveys.imports.openreview.models import Reply, SignIn, Sync
from surveys.jobs.models import Job

REPLIES_AT_ONCE = 200


def stop_unwanted() -> None:
    """End the job of a discarded fetch, and wipe each token that has no more use."""
    now = timezone.now()
    discarded = Sync.objects.filter(record__state=Import.State.DISCARDED, record__revision=0)
    jobs = Job.objects.filter(pk__in=discarded.values("record__job"), state__in=Job.UNFINISHED)
    if jobs.exists():
        jobs.update(state=Job.State.DONE, message="Stopped.", lease=None, finished_at=now)
    spent = Sync.objects.exclude(sealed_token="").filter(
        Q(token_expires_at__lte=now) | ~Q(record__job__state__in=Job.UNFINISHED)
    )
    if spent.exists():
        spent.update(sealed_token="")
    unused = SignIn.objects.filter(expires_at__lte=now)
    if unused.exists():
        unused.delete()


def clear_ended() -> None:
    """Delete a slice of the replies of a fetch whose import was discarded, or has its file."""
    is_over = ~Q(record__state=Import.State.READING) | Q(record__revision__gt=0)
    ended = Sync.objects.filter(is_over, sealed_token="").first()
    if ended and not delete_some_replies(ended.replies.all()):
        ended.delete()


def delete_some_replies(replies: QuerySet[Reply]) -> int:
    some = list(replies.values_list("pk", flat=True)[:REPLIES_AT_ONCE])
    return Reply.objects.filter(pk__in=some).delete()[0]
