"""What the site reads from its environment before Django starts."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

from platformdirs import user_data_path

from surveys.errors import OpenRankError

KEY_FILE = "secret-key"
LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1")


def data_folder() -> Path:
    folder = Path(os.environ.get("OPENRANK_DATA") or user_data_path("openrank")).absolute()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def stored_secret_key(folder: Path) -> str:
    """Return the installation's key, generating it on first use."""
    path = folder / KEY_FILE
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft:
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            with suppress(FileExistsError):  # Of processes that start together, one wins.
                path.hardlink_to(draft.name)
    return path.read_text().strip()


def public_url() -> SplitResult:
    text = os.environ.get("OPENRANK_URL", "https://localhost").rstrip("/")
    url = urlsplit(text)
    is_trial = url.scheme == "http" and url.hostname in LOOPBACK_HOSTS
    if not url.hostname or url.path or not (url.scheme == "https" or is_trial):
        raise OpenRankError(
            f'OPENRANK_URL is "{text}". Set it to an https address with no path, such as '
            "https://rank.example.org. Plain http is for localhost only."
        )
    return url
