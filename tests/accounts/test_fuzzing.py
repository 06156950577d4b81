"""Requests that schemathesis makes from /openapi.json, valid and not."""

import json
import re
from contextlib import suppress

import schemathesis
from hypothesis import HealthCheck, Phase, assume, given, settings
from schemathesis import GenerationMode
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from tests.accounts.objects import objects_for
from tests.accounts.team import ADMIN, SHOP, bearer

EXAMPLES = 5
CHECKS = [content_type_conformance, response_schema_conformance, status_code_conformance]
_PLACE = re.compile(r"urls?$|^webhook$", re.IGNORECASE)


def pinned(value, url, name=""):
    """The value with all that names a place to fetch or call pointing at our own site."""
    if isinstance(value, dict):
        return {key: pinned(inner, url, str(key)) for key, inner in value.items()}
    if isinstance(value, list):
        return [pinned(inner, url, name) for inner in value]
    if isinstance(value, str | bytes) and _PLACE.search(name):
        return url
    if isinstance(value, str) and value.startswith(("[", "{")):
        with suppress(ValueError):
            return json.dumps(pinned(json.loads(value), url, name))
    return SHOP if isinstance(value, str) and name.lower() in ("site", "domain") else value


def fuzz(team, operation):
    member, url = team.member(), team.site.url("/fuzzed/")
    objects = objects_for(re.findall(r"{(\w+)}", operation.path), member, url)
    objects |= {"consumer_id": member.id} if "consumer_id" in objects else {}
    valid, invalid = (operation.as_strategy(generation_mode=mode) for mode in GenerationMode)

    @settings(
        max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
    )
    @given(valid | invalid)
    def send(case):
        case.query, case.body = pinned(case.query, url), pinned(case.body, url)
        case.path_parameters = objects
        response = case.call(base_url=team.url, headers=bearer(member.key) | ADMIN, timeout=60)
        assert response.status_code != 500, re.findall(".*Traceback.*", team.log())[-1:]
        # The HTTP server itself refuses a target of over 64 kB, with no body.
        assume(response.status_code not in (414, 431))
        case.validate_response(response, checks=CHECKS)

    send()


def test_no_request_gets_a_500_or_an_answer_outside_the_schema(team, subtests):
    schema = schemathesis.openapi.from_dict(team.client.get("/openapi.json").json())
    schema.config.generation.update(with_security_parameters=False)
    for found in schema.get_all_operations():
        with subtests.test(found.ok().label):
            fuzz(team, found.ok())
