"""The evidence report as files: one self-contained page, its results as JSON, its tables as CSV."""

from scoring.report.files import report_files

__all__ = ["report_files"]
