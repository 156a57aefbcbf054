"""Asking for a sign-in link by mail."""

from datetime import timedelta

from surveys.accounts.limits import within_limit
from surveys.accounts.models import User
from surveys.conferences.models import Author, Conference, Grant, Stage
from surveys.errors import OpenRankError
from surveys.mail.models import Kind, Message, Queue
from surveys.mail.outbox import queue_all, require_mail_server
from surveys.rounds.models import Response

HOUR = timedelta(hours=1)
LINKS_PER_ADDRESS = 5
LINKS_PER_CLIENT = 2_000  # A whole university can be behind one address.


class TooManyRequests(OpenRankError):
    pass


def request_link(address: str, kind: Kind, *, client: str, destination: str) -> None:
    """Queue a link for any address at all.

    The worker drops it if the address is unknown, so that neither the answer nor the time it
    takes says who is an author or on the staff.
    """
    address = address.lower()
    require_mail_server()
    if not within_limit(f"links from {client}", limit=LINKS_PER_CLIENT, per=HOUR):
        raise TooManyRequests("Too many links were asked for from your network. Try in an hour.")
    # This limit is silent, or running into it would show whether someone else had asked.
    if within_limit(f"{kind} to {address}", limit=LINKS_PER_ADDRESS, per=HOUR):
        queue_all([Message(kind=kind, address=address, link_to=destination, queue=Queue.AWAITED)])


def is_author(address: str) -> bool:
    """Someone who has responded counts even if an import or a merge has since dropped them."""
    pointers = Conference.objects.exclude(stage=Stage.DELETED).values_list("batches", flat=True)
    return (
        Author.objects.among(*pointers).filter(person=address).exists()
        or Response.with_moved.filter(address=address).exists()
    )


def is_staff(address: str) -> bool:
    return (
        Grant.objects.filter(address=address).exists()
        or User.objects.filter(email=address, may_create_conferences=True).exists()
    )
