"""Firecrawl's scrape options as ours."""

from typing import Any

import orjson

from api.firecrawl.fields import Fields, unsupported
from lacewing.firecrawl.documents import attribute_field
from lacewing.problems import invalid
from worker.scrapes.tracking import Tracking

NAMES_NOT_MASKED = (
    "`redactPII` masks emails, phone numbers and card numbers, but no names or places."
)
MAX_SECONDS = 300
_DEFAULT_SECONDS = 30
# Python's SDK adds this `maxAge` to any other option, so it shows no wish for an old page.
_UNASKED_MAX_AGE = 14_400
_TEXTS = {"markdown": "markdown", "html": "html", "rawHtml": "raw_html"}
_KNOWN_FORMATS = (
    "markdown, html, rawHtml, links, images, screenshot, attributes, summary, product, json and"
    " changeTracking"
)
_ASK = "use the format `json` with a `prompt`, or search a crawl under /v1 for passages"
_INSTEAD_OF_FORMAT = {
    "question": _ASK,
    "query": _ASK,
    "highlights": _ASK,
    "menu": "use the format `json` with a `schema`, or `records` under /v1",
    "branding": "use `screenshot`, `images` or `attributes`",
}
_INSTEAD_OF_ACTION = {
    "screenshot": "the format `screenshot` is taken after the last action",
    "scrape": "the page is read after the last action; `executeJavascript` can return HTML sooner",
    "pdf": "the format `screenshot` takes `fullPage`",
}
_SCHEMA_WORDS = {"$ref", "$schema", "anyOf", "oneOf", "allOf", "enum"}
_MASKED = ("EMAIL", "PHONE", "FINANCIAL")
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
    # n8n's form has one header, as a pair.
    if isinstance(pair := given.get("custom_headers"), dict) and pair.keys() == {"key", "value"}:
        given["custom_headers"] = {str(pair["key"]): pair["value"]} if pair["key"] else {}
    _check_parsers(sent)
    wait = sent.take("waitFor", int, 0)
    actions = [{"type": "wait_ms", "ms": wait}] if wait else []
    actions += [_action(kind, action) for kind, action in sent.typed("actions")]
    timeout = sent.seconds("timeout") or _DEFAULT_SECONDS + wait / 1000
    given |= _formats(sent) | _redaction(sent)
    given |= {"actions": actions, "timeout": min(timeout, MAX_SECONDS)}
    max_age = sent.seconds("maxAge")
    if max_age != _UNASKED_MAX_AGE and not (given.get("custom_headers") or sent.notes.tracking):
        given["max_age"] = max_age
    if sent.take("fastMode", bool) and not (actions or given.get("screenshot")):
        given["mode"] = "static"
    return given


def nested_page_options(sent: Fields) -> dict[str, Any]:
    """Those in `scrapeOptions`."""
    pages = sent.inner("scrapeOptions") or Fields({}, notes=sent.notes)
    # n8n's node leaves its form's raw value in there, and puts the real list beside it.
    if formats := sent.take("formats", list):
        pages.put("formats", formats)
    return page_options(pages)


def json_options(sent: Fields) -> dict[str, Any]:
    """What the model is asked."""
    words = [sent.take(name, str) for name in ("systemPrompt", "prompt")]
    given = sent.renamed(json_schema="schema")
    sent.renamed(json_prompt="prompt")
    schema = given.get("json_schema")
    # Firecrawl also takes a sketch, such as {"price": "number"}, and n8n's form starts with one.
    if isinstance(schema, dict) and _is_sketch(schema):
        words.append(f"Use this shape: {orjson.dumps(given.pop('json_schema')).decode()}")
    prompt = "\n\n".join(filter(None, words))
    return given | {"json_prompt": prompt} if prompt else given


def _is_sketch(schema: dict[str, Any]) -> bool:
    """A sketch too may have a field called `type` or `properties`."""
    if schema.keys() & _SCHEMA_WORDS or isinstance(schema.get("properties"), dict):
        return False
    kind = schema.get("type")
    is_scalar = kind is not None and schema.keys() <= {"type", "description"}
    return not (is_scalar or isinstance(kind, list) or kind in ("object", "array"))


def _formats(sent: Fields) -> dict[str, Any]:
    """v1 gives a format's details in a field beside `formats`."""
    given: dict[str, Any] = {"include_links": False}
    formats, questions = [], []
    for kind, details in sent.typed("formats") or [("markdown", sent)]:
        if kind in _TEXTS:
            formats.append(_TEXTS[kind])
        elif kind == "links":
            given["include_links"] = True
        elif kind == "images":
            given |= {"images": True, "max_images": _MAX_IMAGES}
        elif kind in ("screenshot", "screenshot@fullPage"):
            picture = {"full_page": kind != "screenshot"} | _screenshot(details)
            given |= {"screenshot": True, "screenshot_opts": picture}
        elif kind == "attributes":
            given["extract_schema"] = dict(_attribute(one) for _, one in details.typed("selectors"))
        elif kind == "summary":
            given["summary"] = True
        elif kind == "product":
            formats.append("product")
        elif kind in ("json", "extract"):
            beside = sent.inner("jsonOptions") or sent.inner("extract")
            questions.append(json_options(beside or details))
        elif kind in ("changeTracking", "change_tracking"):
            formats.append("markdown")
            questions += _track(sent.inner("changeTrackingOptions") or details)
        else:
            instead = _INSTEAD_OF_FORMAT.get(kind, f"the formats are {_KNOWN_FORMATS}")
            raise unsupported(f"The format `{kind}`", instead)
    if questions:
        formats.append("json")
        given |= _only_question(questions)
    # A page is always read into some text, and documents leave this one out.
    return given | {"formats": list(dict.fromkeys(formats)) or ["text"]}


def _track(details: Fields) -> list[dict[str, Any]]:
    """Notes the wish, and returns what it asks of the model."""
    modes, question = details.take("modes", list, []), json_options(details)
    if any(mode not in ("git-diff", "json") for mode in modes):
        raise invalid("The `modes` of `changeTracking` are git-diff and json.")
    details.notes.tracking = Tracking(details.take("tag", str, ""), modes)
    return [question] if "json" in modes else []


def _only_question(questions: list[dict[str, Any]]) -> dict[str, Any]:
    asked = [question for question in questions if question]
    if not asked:
        raise invalid("`json` needs `schema` or `prompt`.", "Say with one of them what is wanted.")
    if any(question != asked[0] for question in asked):
        raise unsupported("A second `schema` or `prompt`", "the model is asked once for each page")
    return asked[0]


def _redaction(sent: Fields) -> dict[str, Any]:
    if isinstance(sent.peek("redactPII"), dict):
        details = sent.inner("redactPII") or Fields({})
        # Each mode is a choice among Firecrawl's detectors.
        details.take("mode", str)
        details.refuse("replaceStyle", "what is masked is replaced by a tag", "tag")
        entities = details.take("entities", list, [])
        if others := [entity for entity in entities if entity not in _MASKED]:
            raise unsupported(f"Masking {others[0]}", f"the entities are {', '.join(_MASKED)}")
    elif not sent.take("redactPII", bool):
        return {}
    sent.notes.warnings.append(NAMES_NOT_MASKED)
    return {"redact_pii": True}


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
            if "selector" in given:
                return {"type": "wait_selector", "selector": given["selector"]}
            return {"type": "wait_ms"} | given
        case "click" if not action.take("all", bool):
            return {"type": "click"} | action.renamed(selector="selector")
        case "write":
            return {"type": "type", "selector": ":focus", "text": ""} | action.renamed(
                text="text", selector="selector"
            )
        case "press":
            return {"type": "press"} | action.renamed(key="key")
        case "scroll" if action.take("direction", str, "down") == "down":
            return {"type": "scroll_down"} | action.renamed(selector="selector")
        case "executeJavascript":
            return {"type": "evaluate"} | action.renamed(script="script")
    instead = (
        "the actions are wait, click on one element, write, press, scroll down, and"
        " executeJavascript for anything else"
    )
    raise unsupported(f"This `{kind}` action", _INSTEAD_OF_ACTION.get(kind, instead))


def _check_parsers(sent: Fields) -> None:
    parsers = sent.take("parsers", list, ["pdf"])
    plain = [
        {"type": "pdf"} | mode for mode in ({}, {"mode": "auto"}, {"mode": "fast"}, {"mode": "ocr"})
    ]
    if any(parser not in ("pdf", "image", {"type": "image"}, *plain) for parser in parsers):
        raise unsupported(
            "This value of `parsers`", "a PDF is always read whole, with OCR for its scans"
        )
