"""A deployment's log: one JSON object a line, with nothing that could quote a document."""

import json
import logging
import traceback
from datetime import UTC, datetime


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        is_ours = record.name.startswith("nucleate")
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": record.getMessage() if is_ours else str(record.msg),  # without its values
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            # An error's own message may hold the text that caused it.
            frames = traceback.extract_tb(error.__traceback__)
            line["error"] = type(error).__name__
            line["Traceback"] = [f"{frame.filename}:{frame.lineno}" for frame in frames]
        return json.dumps(line)


def log_as_json() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    logging.basicConfig(handlers=[handler], force=True)
    logging.getLogger("nucleate").setLevel(logging.INFO)
    logging.captureWarnings(True)
