"""What rounds tell the parts built on them. Each is sent inside the change's transaction."""

from django.dispatch import Signal

response_submitted = Signal()  # With `response`.
research_left = Signal()  # With `conference`: files made earlier hold someone who has now left.
