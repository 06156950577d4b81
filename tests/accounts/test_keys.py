import json
import re

import pytest

from cli.commands.serve import prepare_keys
from cli.main import main
from lacewing.accounts import SCOPES
from tests.accounts.team import ADMIN, Member, bearer, sign_up
from tests.http_api.helpers import problem
from worker.accounts.keys import MAX_KEYS

PROFILE = {"email": "one@example.com", "name": "One"}


@pytest.fixture
def keyless_job(serve, site):
    return serve(admin_secret="").post("/v1/batch", json={"urls": [site.url()]}).headers["Location"]


def status(client, path, key):
    return client.get(path, headers=bearer(key)).status_code


def test_a_key_is_shown_once_and_kept_as_a_digest(serve, redis):
    member = sign_up(serve())
    tester = member.with_key(label="ci", kind="test", scopes=["read", "scrape"])
    assert re.fullmatch("lw_live_[0-9a-f]{48}", member.key) and tester.key.startswith("lw_test_")
    first = member.get("/v1/auth/keys", limit=1).json()
    (second,) = member.get("/v1/auth/keys", cursor=first["next_cursor"]).json()["items"]
    assert first["items"][0]["scopes"] == list(SCOPES) and first["items"][0]["last_used_at"]
    assert (second["label"], second["kind"], second["scopes"]) == ("ci", "test", ["scrape", "read"])
    assert tester.key.startswith(second["prefix"]) and "api_key" not in second
    kept = [(name, redis.hgetall(name)) for name in redis.scan_iter(_type="hash")]
    assert member.key[12:] not in str(kept) and tester.key[12:] not in str(kept)


def test_a_key_grants_no_more_than_it_has(serve):
    live = sign_up(serve())
    narrow = live.with_key(kind="test", scopes=["keys", "read"])
    for more in ({"scopes": ["read", "scrape"]}, {"kind": "live"}):
        problem(narrow.post("/v1/auth/keys", **more), "AUTH::INSUFFICIENT_SCOPE")
    problem(narrow.request("DELETE", f"/v1/auth/keys/{live.key_id}"), "AUTH::INSUFFICIENT_SCOPE")
    child = narrow.post("/v1/auth/keys").json()
    assert (child["kind"], child["scopes"]) == ("test", ["read", "keys"])


def test_an_account_has_a_most_keys(serve):
    member = sign_up(serve())
    for _ in range(MAX_KEYS - 1):
        member.with_key()
    problem(member.post("/v1/auth/keys"), "REQUEST::CONFLICT")


def test_a_revocation_or_suspension_holds_at_once_in_another_api(serve):
    member, other_api = sign_up(serve()), serve()
    assert status(other_api, "/v1/usage", member.key) == 200
    member.limit(suspended=True)
    problem(other_api.get("/v1/usage", headers=bearer(member.key)), "AUTH::FORBIDDEN")
    member.limit(suspended=False)
    assert member.request("DELETE", f"/v1/auth/keys/{member.key_id}").status_code == 200
    refused = problem(other_api.get("/v1/usage", headers=bearer(member.key)), "AUTH::INVALID_KEY")
    assert "revoked" in refused["detail"]


def test_the_first_sign_up_inherits_and_closes_the_server_for_good(serve, keyless_job):
    client, other_api = serve(admin_secret=""), serve(admin_secret="")
    assert other_api.get(keyless_job).status_code == 200
    foreign = {"Origin": "https://other.test"}
    problem(client.post("/v1/auth/signup", json=PROFILE, headers=foreign), "AUTH::FORBIDDEN")
    member = Member(client, client.post("/v1/auth/signup", json=PROFILE).json())
    assert member.get(keyless_job).status_code == 200
    member.request("DELETE", f"/v1/auth/keys/{member.key_id}")
    for api in (client, other_api, serve(admin_secret="")):
        problem(api.get(keyless_job), "AUTH::MISSING_KEY")
        problem(api.post("/v1/auth/signup", json=PROFILE), "AUTH::FORBIDDEN")


def test_a_stranger_who_signs_up_first_inherits_nothing(serve, keyless_job):
    client = serve(open_signup=True, signup_credits=7)
    stranger = Member(client, client.post("/v1/auth/signup", json=PROFILE).json())
    problem(stranger.get(keyless_job), "REQUEST::NOT_FOUND")
    assert stranger.get("/v1/usage").json()["remaining_credits"] == 7


def test_an_account_made_for_a_colleague_is_not_the_operators(
    serve, redis_url, keyless_job, monkeypatch, capfd
):
    def made(*arguments):
        assert main(["keys", "create", "--json", *arguments]) == 0
        return json.loads(capfd.readouterr().out)["api_key"]

    monkeypatch.setenv("LACEWING_REDIS_URL", redis_url)
    client = serve()
    keys = [made("--email", "colleague@example.com"), sign_up(client).key, made()]
    assert [status(client, keyless_job, key) for key in keys] == [404, 404, 200]


@pytest.mark.parametrize("narrow", [{"scopes": ["scrape"]}, {"kind": "test"}], ids=str)
def test_a_first_key_cannot_lock_its_maker_out(serve, narrow):
    client = serve(admin_secret="")
    problem(client.post("/v1/auth/keys", json=narrow), "REQUEST::INVALID_PARAMETER")
    first = Member(client, client.post("/v1/auth/keys").json())
    assert first.with_key(**narrow)


def test_revoking_a_key_can_stop_its_work_and_no_other(serve, site, redis_url, monkeypatch):
    def start(member):
        return [
            member.post(path, url=site.url()).headers["Location"]
            for path in ("/v1/crawl", "/v1/monitor")
        ]

    def statuses(paths):
        return [owner.get(path).json()["status"] for path in paths]

    owner = sign_up(serve())
    left, stopped, by_command = (owner.with_key() for _ in range(3))
    work = {member: start(member) for member in (owner, left, stopped, by_command)}
    running = statuses(work[owner])
    going_on = owner.request("DELETE", f"/v1/auth/keys/{left.key_id}").json()
    assert going_on["jobs"] + going_on["monitors"] == [path[-26:] for path in work[left]]
    owner.request("DELETE", f"/v1/auth/keys/{stopped.key_id}?stop_work=true")
    monkeypatch.setenv("LACEWING_REDIS_URL", redis_url)
    assert main(["keys", "revoke", by_command.key, "--stop-work"]) == 0
    assert statuses(work[stopped]) == statuses(work[by_command]) == ["cancelled", "paused"]
    assert statuses(work[owner]) == statuses(work[left]) == running


def test_sign_up_needs_the_secret_and_an_address(serve):
    client = serve()
    problem(client.post("/v1/auth/signup", json=PROFILE), "AUTH::FORBIDDEN")
    nameless = client.post("/v1/auth/signup", json={"email": "one"}, headers=ADMIN)
    problem(nameless, "REQUEST::INVALID_PARAMETER")


def test_configured_keys_keep_their_accounts_in_any_order(serve, keyless_job):
    def statuses(configured):
        client = serve(api_keys=configured)
        return [status(client, keyless_job, key) for key in ("bravo", "alpha", "newer")]

    assert statuses("alpha,bravo") == [404, 200, 401]
    assert statuses("bravo,alpha") == [404, 200, 401]
    assert statuses("bravo") == [404, 401, 401]
    assert statuses("newer,bravo") == [404, 401, 200]


def test_a_configured_key_is_an_account_like_any_other(serve):
    client = serve(api_keys="alpha,bravo")
    listed = client.get("/v1/admin/consumers", headers=ADMIN, params={"limit": 1}).json()
    rest = client.get(
        "/v1/admin/consumers", headers=ADMIN, params={"cursor": listed["next_cursor"]}
    )
    assert [consumer["id"] for consumer in rest.json()["items"]] == ["operator"]
    (key,) = client.get("/v1/auth/keys", headers=bearer("bravo")).json()["items"]
    member = Member(client, key | {"api_key": "bravo"})
    assert member.limit(monthly_credits=3)["id"] == listed["items"][0]["id"]
    assert member.get("/v1/usage").json()["remaining_credits"] == 3
    member.request("DELETE", f"/v1/auth/keys/{member.key_id}")
    assert status(serve(api_keys="alpha,bravo"), "/v1/usage", "bravo") == 401


def test_a_patch_changes_only_what_it_names_and_null_lifts_a_limit(serve):
    client = serve()
    member = sign_up(client, rate_limit_rpm=9, monthly_credits=0)
    changed = member.limit(monthlyCredits=None)
    assert (changed["rate_limit_rpm"], changed["monthly_credits"]) == (9, None)
    assert client.get(f"/v1/admin/consumers/{member.id}", headers=ADMIN).json() == changed
    missing = client.patch("/v1/admin/consumers/none", json={"suspended": True}, headers=ADMIN)
    problem(missing, "REQUEST::NOT_FOUND")


def test_an_exposed_server_gets_its_first_key_once(serve, redis_url, keyless_job, capfd):
    prepare_keys(redis_url, exposed=False)
    assert not capfd.readouterr().out
    for _ in range(2):
        prepare_keys(redis_url, exposed=True)
    (key,) = re.findall(r"API key: (\S+)", capfd.readouterr().out)
    assert status(serve(admin_secret=""), keyless_job, key) == 200


def test_the_keys_command(serve, redis_url, keyless_job, monkeypatch, capfd):
    def printed(*arguments):
        assert main(["keys", *arguments]) == 0
        return capfd.readouterr().out

    monkeypatch.setenv("LACEWING_REDIS_URL", redis_url)
    client = serve(admin_secret="")
    own = printed("create", "--label", "mine").strip()
    other = json.loads(printed("create", "--email", "a@b.test", "--scopes", "batch", "--json"))
    assert [status(client, keyless_job, key) for key in (own, other["api_key"])] == [200, 404]
    listed = printed("list")
    assert "mine" in listed and "a@b.test" in listed and own not in listed
    assert [main(["keys", "revoke", key]) for key in (own, other["id"], own)] == [0, 0, 1]
    assert [status(client, keyless_job, key) for key in (own, other["api_key"])] == [401, 401]
