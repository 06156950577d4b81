"""The versions that monitors of a page or a resource compare with. Retention leaves them be."""

import orjson

from lacewing.changes.versions import PageVersion
from worker.store import Store


def _folder(monitor_id: str) -> str:
    return f"monitors/{monitor_id}"


def write(store: Store, monitor_id: str, number: int, lease: str, version: PageVersion) -> str:
    """Returns its path, which sorts by the check's `number`."""
    path = f"{_folder(monitor_id)}/{number:012}-{lease}.json.zst"
    store.put(path, orjson.dumps(version))
    return path


def read(store: Store, path: str) -> PageVersion:
    stored = orjson.loads(store.get(path))
    if "page" in stored:
        return PageVersion(**stored)
    # Format 1 kept only the text that was compared, with its offers.
    page = {"markdown": stored["text"], "full_markdown": stored["whole"], "structured_data": {}}
    return PageVersion(page | {"extracted": stored["fields"]})


def delete_older(store: Store, monitor_id: str, path: str) -> None:
    store.delete(*(found for found in store.paths(_folder(monitor_id)) if found < path))


def delete_all(store: Store, monitor_id: str) -> None:
    store.delete(*store.paths(_folder(monitor_id)))
