"""The server's own reference pages: the OpenAPI document, Swagger UI and the list of errors."""

from importlib.resources import files

from flask import Blueprint, Response, current_app, send_from_directory

from api.access import PUBLIC, needs
from api.answers import html_page, json_response
from lacewing.problems import Code

pages = Blueprint("reference", __name__)


@pages.get("/openapi.json")
@needs(PUBLIC)
def openapi() -> Response:
    api = current_app.extensions["flask-smorest"]["apis"][""]["ext_obj"]
    return json_response(api.document())


@pages.get("/swagger")
@needs(PUBLIC)
def swagger() -> Response:
    return html_page("swagger.html")


@pages.get("/swagger/<name>")
@needs(PUBLIC)
def swagger_asset(name: str) -> Response:
    if name == "start.js":
        return send_from_directory(str(files("api") / "templates"), "swagger.js")
    return send_from_directory(str(files("flask_swagger_ui") / "dist"), name)


@pages.get("/errors")
@needs(PUBLIC)
def errors() -> Response:
    return html_page("errors.html", codes=list(Code))
