"""One JSON object per log line, with nothing secret in it."""

import json
import logging
import re
import traceback
from datetime import UTC, datetime

SIGN_IN_LINK = re.compile(r"/link/[\w-]+")


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="seconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": SIGN_IN_LINK.sub("/link/[hidden]", record.getMessage()),
        }
        if record.exc_info and record.exc_info[0]:
            kind, _, trace = record.exc_info
            # Where it failed, but not the exception's text, which can quote a ranking.
            line["error"] = f"{kind.__module__}.{kind.__qualname__}"
            line["stack"] = [
                f"{frame.filename}:{frame.lineno} {frame.name}"
                for frame in traceback.extract_tb(trace)
            ]
        return json.dumps(line)
