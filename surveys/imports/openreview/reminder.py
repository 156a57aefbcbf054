"""A revised review overwrites its first score on OpenReview, so the time of the fetch matters."""

from surveys.conferences.batches import BEFORE_REBUTTAL
from surveys.conferences.models import Conference


def rebuttal_reminder(conference: Conference) -> str:
    """Say what to do about the scores from before rebuttal, or return "" if they are safe."""
    has_scores = BEFORE_REBUTTAL in conference.batches
    if not conference.reviews_are_released:
        return (
            f"Fetch{' once more' if has_scores else ''} just before reviews are released, on "
            f"{conference.release_text}. After that, a revised review "
            "overwrites its first score on OpenReview."
        )
    if has_scores:
        return ""
    return (
        "Reviews have been released, and no scores from before rebuttal were imported. A fetch "
        "can rebuild them from the reviews' edits."
    )
