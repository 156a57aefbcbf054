from collections import Counter

from surveys.tables import Table


def ranked_papers(rankings: Table) -> set[str]:
    """Return the papers that some author ranked against another paper."""
    lengths = Counter(rankings["author_id"])
    return {
        paper for author, paper in rankings.rows("author_id", "paper_id") if lengths[author] > 1
    }
