"""Monitors that read a site in a session."""

from tests.harness.site import Reply, article, redirect
from tests.rendering.test_sessions import LOG_IN, LOGIN_PAGE, new_session, scrape


def test_a_session_stays_while_a_monitor_has_it(server, watch, site):
    site["/"] = article("Orders")
    session, other = new_session(server, ttl=60), new_session(server, ttl=60)

    def expires(session):
        report = server.client.get(f"/v1/sessions/{session}").json()
        assert (server.redis().ttl(f"lw:session:{session}") > 0) == bool(report["expires_at"])
        return bool(report["expires_at"])

    monitor = watch(site.url(), session=session)
    assert (expires(session), expires(other)) == (False, True)
    monitor.patch(session=other)
    assert (expires(session), expires(other)) == (True, False)
    monitor.delete()
    assert expires(other)


def test_a_session_that_was_logged_out_replays_its_login(server, watch, site):
    tokens, tries, password = [], [], [b"secret"]

    def log_in(hit):
        tries.extend([hit.body] if hit.body else [])
        if hit.body != b"user=ada&password=" + password[0]:
            return LOGIN_PAGE
        tokens.append(f"sid=t{len(tries)}")
        return Reply(status=303, headers={"Set-Cookie": tokens[-1], "Location": "/"})

    site["/login"] = log_in
    site["/"] = lambda hit: (
        article("Orders") if hit.headers["Cookie"] in tokens else redirect("/login")
    )
    session = new_session(server, login={"url": site.url("/login"), "actions": LOG_IN})
    assert "secret" not in server.client.get(f"/v1/sessions/{session}").text
    assert scrape(server, site.url(), session=session)["metadata"]["title"] == "Orders"
    for scope in ("page", "site"):
        monitor = watch(site.url(), session=session, scope=scope)
        tokens.clear()
        assert monitor.check()["status"] == "unchanged"
    assert len(tries) == 3

    tokens.clear()
    password[0] = b"another"
    assert "`login` did not help" in monitor.check()["error"]["detail"]
    assert monitor.check()["error"]["code"] == "ERR::UPSTREAM::LOGIN_REQUIRED"
    assert len(tries) == 4
