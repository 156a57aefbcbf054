"""OpenReview (API v2). `fetching` saves what the service says, and `reader` makes tables of it."""

from surveys.tables.openreview.reader import read_saved
from surveys.tables.openreview.saved import recognizes

__all__ = ["read_saved", "recognizes"]
