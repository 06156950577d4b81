"""The OpenAPI document, derived from the dataclasses that routes take and give."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any, cast

import marshmallow
from flask import Flask
from flask_smorest import Api, Blueprint
from marshmallow.fields import Dict, Field, List, Nested
from marshmallow_dataclass import class_schema

from api.inputs import BODY_METHODS
from lacewing.options.declare import Options
from lacewing.options.schema import schema_for
from lacewing.version import VERSION

_DESCRIPTION = (
    "Pages and whole sites to clean Markdown and typed data. On input, a camelCase spelling of a"
    " field means the same. [/errors](/errors) lists the problems."
)
_EXAMPLE_URL = "https://example.com/"
_UPLOAD = {
    "type": "object",
    "description": "The file, and any other fields written as in a query.",
    "properties": {"file": {"type": "string", "format": "binary"}},
    "required": ["file"],
}
_SECURITY_SCHEMES = {
    "bearer": {"type": "http", "scheme": "bearer"},
    "header": {"type": "apiKey", "in": "header", "name": "X-API-Key"},
    "admin": {"type": "apiKey", "in": "header", "name": "X-Admin-Secret"},
}


@dataclass(frozen=True)
class Diagnostics:
    hint: str


@dataclass(frozen=True)
class ProblemDetails:
    """What `Problem.to_dict` writes."""

    type: str
    title: str
    status: int
    code: str
    detail: str
    retryable: bool
    doc_url: str
    request_id: str | None
    instance: str | None
    target_status: int | None
    diagnostics: Diagnostics
    retry_after: int | None = None


class _AnswerSchema(marshmallow.Schema):
    class Meta:
        # Later versions may add fields to an answer.
        unknown = marshmallow.INCLUDE

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.fields = {name: field for name, field in self.fields.items() if name[0] != "_"}


class DocumentedApi(Api):  # type: ignore[misc]
    """Writes its document at the first request for it. Most servers never get one."""

    DEFAULT_ERROR_RESPONSE_NAME = "Problem"

    def __init__(self, app: Flask) -> None:
        about = {"title": "Lacewing", "version": VERSION, "info": {"description": _DESCRIPTION}}
        super().__init__(app, spec_kwargs=about | {"openapi_version": "3.1.0"})
        self.ma_plugin.converter.add_attribute_function(_describe_option)
        self.ma_plugin.converter.add_parameter_attribute_function(_describe_query_form)
        for name, scheme in _SECURITY_SCHEMES.items():
            self.spec.components.security_scheme(name, scheme)
        self._flask = app
        self._undocumented: list[Blueprint] = []
        self._writing = threading.Lock()

    def register_blueprint(self, routes: Blueprint) -> None:
        self._flask.register_blueprint(routes)
        self._undocumented.append(routes)

    def document(self) -> dict[str, Any]:
        with self._writing:
            while self._undocumented:
                routes = self._undocumented.pop(0)
                name = routes.name
                routes.register_views_in_doc(
                    self, self._flask, self.spec, name=name, parameters=None
                )
                self.spec.tag({"name": name, "description": routes.description})
            return dict(self.spec.to_dict())

    def _register_responses(self) -> None:
        response = {"description": "A problem: its cause and its cure.", "content": _problem_form()}
        self.spec.components.response(self.DEFAULT_ERROR_RESPONSE_NAME, response)

    def _register_error_handlers(self) -> None:
        """`api.errors` renders them all."""


def describe_operation(
    method: str,
    scopes: Sequence[str],
    takes: type[Options] | None,
    gives: Sequence[type | str],
    statuses: Sequence[int],
    headers: dict[str, str],
) -> dict[str, Any]:
    operation: dict[str, Any] = {
        "security": [way for scope in scopes for way in _security(scope)],
        "parameters": [
            {"in": "header", "name": name, "description": meaning, "schema": {"type": "string"}}
            for name, meaning in headers.items()
        ],
        "responses": {
            status: {"description": HTTPStatus(status).phrase, "content": _forms(gives, status)}
            for status in statuses
        },
    }
    if takes:
        schema = type(schema_for(cast(Any, takes)))
        if method in BODY_METHODS:
            content = {"application/json": {"schema": schema, **_example(takes)}}
            if "file" in takes.__dataclass_fields__:
                content["multipart/form-data"] = {"schema": _UPLOAD}
            operation["requestBody"] = {"required": True, "content": content}
        else:
            operation["parameters"].append({"in": "query", "schema": schema})
    return operation


def _security(scope: str) -> list[dict[str, list[str]]]:
    if scope == "admin":
        return [{"admin": []}]
    return [] if scope == "public" else [{"bearer": [scope]}, {"header": [scope]}]


def _example(takes: type[Options]) -> dict[str, Any]:
    """Swagger UI's own example has every field, and many of those exclude each other."""
    for name, value in (("url", _EXAMPLE_URL), ("urls", [_EXAMPLE_URL])):
        if name in takes.__dataclass_fields__:
            return {"example": {name: value}}
    return {}


def _forms(gives: Sequence[type | str], status: int) -> dict[str, Any]:
    schemas = [_answer_schema(form) for form in gives if not isinstance(form, str)]
    # A route that has an answer of its own for a failing status may still give a problem under it.
    forms: dict[str, Any] = _problem_form() if status >= 400 else {}
    if schemas:
        forms["application/json"] = {"schema": {"anyOf": schemas} if schemas[1:] else schemas[0]}
    return forms | {form: {} for form in gives if isinstance(form, str)}


def _problem_form() -> dict[str, Any]:
    return {"application/problem+json": {"schema": _answer_schema(ProblemDetails)}}


def _answer_schema(kind: type) -> type[marshmallow.Schema]:
    return class_schema(kind, base_schema=_AnswerSchema)


def _describe_option(_: Any, field: Field[Any], ret: dict[str, Any]) -> dict[str, Any]:
    rules = field.metadata.get("rules")
    if rules is None:
        return {}
    described: dict[str, Any] = {}
    if callable(field.load_default):
        described["default"] = field.load_default()
    spellings = [f"`{synonym}` means the same." for synonym in rules.synonyms] + [
        f"`{switch}=true` means `{value}`."
        for switch, (name, value) in getattr(field.parent, "switches", {}).items()
        if name == field.name
    ]
    described["description"] = " ".join([ret["description"], *spellings])
    if rules.duration:
        described["type"] = ["number", "string", *(["null"] if field.allow_none else [])]
    return described


def _describe_query_form(_: Any, field: Field[Any], ret: dict[str, Any]) -> dict[str, Any]:
    """In a query, objects are JSON and lists are separated by commas."""
    if isinstance(field.inner if isinstance(field, List) else field, Dict | Nested):
        for name in ("style", "explode"):
            ret.pop(name, None)
        return {"content": {"application/json": {"schema": ret.pop("schema")}}}
    return {"style": "form", "explode": False} if isinstance(field, List) else {}
