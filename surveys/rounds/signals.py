"""What rounds tell the parts built on them. Each is sent inside the change's transaction."""

from django.dispatch import Signal

response_submitted = Signal()  # With `response`.
