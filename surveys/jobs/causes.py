"""Why the database refused, in a form that quotes no data."""

DISK_FULL = ("SQLITE_FULL", "53100")  # SQLite's name for it, and PostgreSQL's.


def database_code(error: BaseException | None) -> str | None:
    cause = error and error.__cause__
    return getattr(cause, "sqlite_errorname", None) or getattr(cause, "sqlstate", None)
