"""What `openrank score` does, as a researcher would write it with pandas and scikit-learn."""

import sys

import pandas as pd
from sklearn.isotonic import isotonic_regression

from benchmarks import loops

if __name__ == "__main__":
    reviews, rankings = pd.read_csv(sys.argv[1]), pd.read_csv(sys.argv[2])
    raw = reviews[reviews.phase == "pre_rebuttal"].groupby("paper_id", sort=False).score.mean()
    if "round" in rankings:
        rankings = rankings[rankings["round"] == 1]
    rankings = rankings.assign(paper=raw.index.get_indexer(rankings.paper_id)).query("paper >= 0")
    by_author = [
        (rows["paper"].to_numpy(), rows["rank"].to_numpy())
        for _, rows in rankings.groupby("author_id", sort=False)
        if len(rows) > 1
    ]
    scores = loops.all_scores(
        raw.to_numpy(), by_author, lambda values: isotonic_regression(values, increasing=False)
    )
    pd.DataFrame({"raw_score": raw, **scores}).to_csv(sys.stdout, float_format="%.9f")
