"""Firecrawl's scrape options as ours."""

from typing import Any

from api.firecrawl.fields import NEEDS_A_MODEL, Fields, unsupported
from lacewing.firecrawl import attribute_field

MAX_SECONDS = 300
_DEFAULT_SECONDS = 30
# Python's SDK adds this `maxAge` to any other option, so it shows no wish for an old page.
_UNASKED_MAX_AGE = 14_400
_TEXTS = {"markdown": "markdown", "html": "html", "rawHtml": "raw_html"}
_MODEL_FORMATS = ("summary", "question", "query", "highlights", "branding")
_MAX_IMAGES = 100


def page_options(sent: Fields) -> dict[str, Any]:
    given = sent.renamed(
        custom_headers="headers",
        include_selectors="includeTags",
        exclude_selectors="excludeTags",
        only_main_content="onlyMainContent",
        block_ads="blockAds",
        remove_base64_images="removeBase64Images",
        store_in_cache="storeInCache",
    )
    _check_parsers(sent)
    wait = sent.take("waitFor", int, 0)
    actions = [{"type": "wait_ms", "ms": wait}] if wait else []
    actions += [_action(kind, action) for kind, action in sent.typed("actions")]
    timeout = sent.seconds("timeout") or _DEFAULT_SECONDS + wait / 1000
    given |= _formats(sent) | {"actions": actions, "timeout": min(timeout, MAX_SECONDS)}
    max_age = sent.seconds("maxAge")
    if max_age != _UNASKED_MAX_AGE and not given.get("custom_headers"):
        given["max_age"] = max_age
    if sent.take("fastMode", bool) and not (actions or given.get("screenshot")):
        given["mode"] = "static"
    return given


def _formats(sent: Fields) -> dict[str, Any]:
    given: dict[str, Any] = {"include_links": False}
    texts = []
    for kind, details in sent.typed("formats") or [("markdown", sent)]:
        if kind in _TEXTS:
            texts.append(_TEXTS[kind])
        elif kind == "links":
            given["include_links"] = True
        elif kind == "images":
            given |= {"images": True, "max_images": _MAX_IMAGES}
        elif kind == "screenshot":
            given |= {"screenshot": True, "screenshot_opts": _screenshot(details)}
        elif kind == "attributes":
            given["extract_schema"] = dict(_attribute(one) for _, one in details.typed("selectors"))
        elif kind == "json":
            texts.append("json")
            given |= details.renamed(json_schema="schema", json_prompt="prompt")
        elif kind in _MODEL_FORMATS:
            raise unsupported(f"The format `{kind}`", NEEDS_A_MODEL)
        else:
            known = ", ".join([*_TEXTS, "links", "images", "screenshot", "attributes", "json"])
            raise unsupported(f"The format `{kind}`", f"the formats are {known}")
    # A page is always read into some text, and documents leave this one out.
    return given | {"formats": texts or ["text"]}


def _screenshot(details: Fields) -> dict[str, Any]:
    given = details.renamed(full_page="fullPage", quality="quality")
    if viewport := details.inner("viewport"):
        given |= viewport.renamed(width="width", height="height")
    return given | {"format": "jpeg" if "quality" in given else "png"}


def _attribute(wanted: Fields) -> tuple[str, dict[str, Any]]:
    selector, name = wanted.take("selector", str, ""), wanted.take("attribute", str, "")
    return attribute_field(selector, name), {"selector": selector, "attr": name, "multiple": True}


def _action(kind: str, action: Fields) -> dict[str, Any]:
    match kind:
        case "wait":
            given = action.renamed(ms="milliseconds", selector="selector")
            return {"type": "wait_selector" if "selector" in given else "wait_ms"} | given
        case "click" if not action.take("all", bool):
            return {"type": "click"} | action.renamed(selector="selector")
        case "write":
            return {"type": "type", "selector": ":focus"} | action.renamed(text="text")
        case "press":
            return {"type": "press"} | action.renamed(key="key")
        case "scroll" if action.take("direction", str, "down") == "down":
            return {"type": "scroll_down"} | action.renamed(selector="selector")
    raise unsupported(
        f"This `{kind}` action",
        "the actions are wait, click on one element, write, press and scroll down",
    )


def _check_parsers(sent: Fields) -> None:
    parsers = sent.take("parsers", list, ["pdf"])
    plain = [
        {"type": "pdf"} | mode for mode in ({}, {"mode": "auto"}, {"mode": "fast"}, {"mode": "ocr"})
    ]
    if not parsers or any(parser not in ("pdf", *plain) for parser in parsers):
        raise unsupported(
            "This value of `parsers`", "a PDF is always read whole, with OCR for its scans"
        )
