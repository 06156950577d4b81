"""One declaration that guards a route, checks its input and documents it."""

from collections.abc import Callable, Sequence
from typing import Any, get_args, get_origin

from flask import Response, g
from flask_smorest import Blueprint
from flask_smorest.utils import deepupdate

from api.access import PUBLIC, Access, View, needs
from api.answers import Listing, json_response, list_of
from api.inputs import sent_fields
from api.openapi import describe_operation
from lacewing.accounts import Scope
from lacewing.options.declare import AnyOptions, Options
from lacewing.options.schema import load, revise


class Routes(Blueprint):  # type: ignore[misc]
    """A resource's routes. The app registers each one that a module in `api.resources` holds."""

    def __init__(
        self, name: str, prefix: str, description: str, scope: Access | None = None
    ) -> None:
        super().__init__(name, __name__, url_prefix=prefix, description=description)
        self._scope = scope
        self._prepare_doc_cbks.append(_add_description)

    def serve(
        self,
        methods: str,
        path: str,
        *,
        scope: Access | None = None,
        also: Scope | None = None,
        takes: type[Options] | None = None,
        gives: Sequence[type | str] = (),
        statuses: Sequence[int] = (200,),
        headers: dict[str, str] | None = None,
        counted: bool = True,
        revises: Callable[..., Options] | None = None,
    ) -> Callable[[View], View]:
        """Serve `path` for `methods`, such as "GET POST".

        The view gets the options that it `takes`, if any, and then the path's variables by name.
        It returns a `Response`, or a value to send as JSON under the first of `statuses`. For the
        documentation, `gives` lists the dataclasses and other media types that it may answer
        with, `headers` describes those that it reads, and its docstring is the summary. Unless
        it is `counted`, a call takes nothing from its key's rate. For a PATCH, `revises` gives
        the options as they stand, from the path's variables; the view gets them as revised.

        `scope` defaults to the resource's, and `takes` and `gives` to the view's annotations. A key
        with the scope `also` gets in too.
        """
        if not (access := scope or self._scope):
            raise TypeError(f"{methods} {path} needs a `scope`.")

        def register(view: View) -> View:
            options, forms = takes or _options_taken(view), gives or _forms_given(view)
            for method in methods.split():
                handler = _handler(view, access, options, revises, statuses[0])
                handler = needs(access, counted=counted, also=also)(handler)
                # Where flask-smorest's own decorators leave notes for their callbacks.
                declared = (
                    method,
                    [access, *filter(None, [also])],
                    options,
                    forms,
                    statuses,
                    headers or {},
                )
                handler.__dict__["_apidoc"] = {"declared": declared}
                self.add_url_rule(
                    path, f"{method.lower()}_{view.__name__}", handler, methods=[method]
                )
            return view

        return register


def _options_taken(view: Callable[..., Any]) -> type[Options] | None:
    first = next(iter(view.__annotations__.values()), None)
    return first if isinstance(first, type) and issubclass(first, Options) else None


def _forms_given(view: Callable[..., Any]) -> list[type]:
    returned: Any = view.__annotations__.get("return")
    if get_origin(returned) is Listing:
        return [list_of(*get_args(returned))]
    return [returned] if hasattr(returned, "__dataclass_fields__") else []


def _add_description(operation: dict[str, Any], notes: dict[str, Any], **_: Any) -> Any:
    return deepupdate(operation, describe_operation(*notes["declared"]))


def _handler(
    view: Callable[..., Any],
    scope: Access,
    takes: type[Options] | None,
    revises: Callable[..., Options] | None,
    status: int,
) -> Callable[..., Response]:
    def handle(**variables: Any) -> Response:
        if revises:
            changes = sent_fields()
            answer = view(noted(revise(revises(**variables), changes)), **variables)
        elif takes:
            answer = view(noted(load(takes, sent_fields())), **variables)
        else:
            # Health probes often add a query of their own.
            if scope != PUBLIC:
                load(Options, sent_fields())
            answer = view(**variables)
        return answer if isinstance(answer, Response) else json_response(answer, status)

    handle.__doc__ = view.__doc__
    return handle


def noted(options: AnyOptions) -> AnyOptions:
    """For the request log."""
    g.options = options
    return options
