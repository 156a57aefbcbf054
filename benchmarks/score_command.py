"""`openrank score` as a whole process, against a pandas and scikit-learn script."""

import io
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.measure import OPENRANK, print_table, process_cost
from scoring.analysis.simulation import Simulation, simulate
from surveys.tables import write_folder
from tests.paths import ICLR


def compare(name: str, folder: Path, repeats: int) -> list[str]:
    files = folder / "reviews.csv", folder / "rankings.csv"
    commands = (
        (*OPENRANK, "score", *files),
        (sys.executable, "-m", "benchmarks.pandas_score", *files),
    )
    outputs = [pd.read_csv(io.BytesIO(subprocess.check_output(command))) for command in commands]
    pd.testing.assert_frame_equal(*outputs, rtol=0, atol=1e-6)
    ours, theirs = (process_cost(*command, repeats=repeats) for command in commands)
    return [
        name,
        f"{ours.seconds:.2f} s",
        f"{theirs.seconds:.2f} s",
        f"{theirs.seconds / ours.seconds:.1f}x",
        f"{ours.megabytes:.0f} MB",
        f"{theirs.megabytes:.0f} MB",
    ]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        large = Simulation(papers=50_000, seed=7002, reviews_per_paper=4, tie_rate=0.1)
        write_folder(simulate(large), Path(folder))
        print_table(
            "`openrank score`. Targets: 2x on ICLR 2023, and under 400 MB at 50,000",
            ["conference", "OpenRank", "script", "ratio", "OpenRank's memory", "script's memory"],
            [compare("ICLR 2023", ICLR, 5), compare("50,000 simulated", Path(folder), 2)],
        )
