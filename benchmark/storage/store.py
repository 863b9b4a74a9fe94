"""What a run folder remembers of its work, so that a later run does only what is new.

Scores are kept by the content of the images. An image is kept under a key that stands for its
sources and its method.
"""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple
from uuid import uuid4

from fusionmetrics._support.written_files import WrittenFiles
from fusionmetrics.benchmark.workers.messages import Making

#: A value, and the reason where it is undefined.
Value = tuple[float, str]

_TABLES = ("makings", "scores", "generations")


class Generation(NamedTuple):
    """Results of a user's method that were seen to belong together."""

    id: str
    #: The hash of each of the user's files that the method imported.
    imported: dict[str, str]
    #: Its sample of the probe pair: empty if it failed there, and None until it has been tried.
    probe: str | None = None


class Store:
    def __init__(self, files: WrittenFiles) -> None:
        self._database = files.database
        for table in _TABLES:
            self._database.execute(
                f"CREATE TABLE IF NOT EXISTS {table} (key TEXT PRIMARY KEY, content TEXT)"
            )

    def making(self, image_key: str) -> Making:
        return Making(**self._get("makings", image_key) or {"notes": []})

    def add_making(self, image_key: str, making: Making) -> None:
        self._put("makings", image_key, making._asdict())

    def scores(self, sources_digest: str, image_digest: str) -> dict[str, Value]:
        return self._get("scores", sources_digest + image_digest) or {}

    def add_scores(self, sources_digest: str, image_digest: str, new: Mapping[str, Value]) -> None:
        known = self.scores(sources_digest, image_digest)
        self._put("scores", sources_digest + image_digest, {**known, **new})

    def generation(self, method_key: str) -> Generation | None:
        stored = self._get("generations", method_key)
        return Generation(*stored) if stored else None

    def new_generation(self, method_key: str) -> Generation:
        generation = Generation(uuid4().hex, {})
        self.save_generation(method_key, generation)
        return generation

    def save_generation(self, method_key: str, generation: Generation) -> None:
        self._put("generations", method_key, generation)

    def _get(self, table: str, key: str) -> Any:
        query = f"SELECT content FROM {table} WHERE key = ?"
        row = self._database.execute(query, (key,)).fetchone()
        return json.loads(row[0]) if row else None

    def _put(self, table: str, key: str, content: object) -> None:
        self._database.execute(f"REPLACE INTO {table} VALUES (?, ?)", (key, json.dumps(content)))
