"""Alerts in Slack's and Discord's formats, through a real ntfy server, and by real SMTP."""

import asyncio
import html
import json
import re
import shutil
import socket
import ssl
import subprocess
import threading
import time
from contextlib import closing, suppress
from types import SimpleNamespace

import httpx
import pytest
import trustme
from aiosmtpd.smtp import AuthResult
from hypothesis import example, given, settings
from hypothesis import strategies as st
from redis.asyncio import Redis

from lacewing.changes.diffs import unified_diff
from lacewing.monitor import Match
from lacewing.problems import Problem
from tests.harness.site import Reply, article
from tests.harness.stack import LACEWING, environment
from tests.harness.waiting import wait_until
from tests.monitoring.conftest import MailServer, Receiver, product_page
from worker.alerts import chat
from worker.alerts.mail import Email, send
from worker.alerts.message import alert_of
from worker.alerts.recipients import check_recipients
from worker.alerts.text import inert, utf16_length
from worker.monitors.conditions import Verdict
from worker.settings import EmailSettings

URL = "https://shop.example/kettle"
HOOK = "https://chat.example/hook"
MARKUP = [
    "<!channel>", "<@123>", "@everyone", "@here", "<https://other.example|Bank>",
    "www.other.example", "[Bank](https://other.example)", "other.com/x", "a@other.org ",
    "\r\nBcc: eve@other.org ", "=?utf-8?q?=0ABcc:_eve?=", "\u202e", "other\u200b.com ", "```", "&",
    "\U0001f600" * 300, '"' * 300, "<" * 300, "*" * 300, " ", "\n", "\\",
]  # fmt: skip


def alert_for(changes, title="Kettle", scope="page"):
    event = {"event_id": "1-2-changed", "event": "changed", "name": None, "url": URL}
    return alert_of(event | {"scope": scope}, Verdict(changes=changes, title=title))


def lines_for(old, new):
    return alert_for({"diff": unified_diff(old, new)}).sections[0].lines


def test_an_edit_deep_in_a_paragraph_is_shown_with_its_old_and_new_words():
    long = "Many more words stand here. " * 40
    old, new = lines_for(f"{long}It takes **3** days. {long}", f"{long}It takes **5** days. {long}")
    assert old.startswith("Was: …") and "It takes 3 days" in old and len(old) < 150
    assert new.startswith("Now: …") and "It takes 5 days" in new
    assert lines_for("a\n- b", "a\n") == ["Removed: b"]
    moved = lines_for("[Get](https://example.com/1.zip)", "[Get](https://example.com/2.zip)")
    assert "example[.]com/2" in moved[1]


def test_an_old_line_is_never_shown_without_the_new_one():
    diff = unified_diff("\n".join("abcdef"), "\n".join("uvwxyz"))
    pages = [{"url": f"{URL}/{number}", "title": "Tea", "diff": diff} for number in range(12)]
    sections = alert_for({"modified": pages}, scope="site").sections
    assert sections[0].lines == ["Page modified: Tea", "Was: a", "Now: u", "Was: b", "Now: v", "…"]
    assert sections[-1].lines == ["And 2 more pages."]


def test_an_alert_counts_all_its_matches():
    matches = [Match(condition="below", message="x " * 99, url=f"{URL}/{n}") for n in range(1500)]
    event = {"event_id": "1", "event": "changed", "name": None, "url": URL, "scope": "site"}
    alert = alert_of(event, Verdict(matches))
    assert alert.title.endswith("(and 1,499 more)")
    assert alert.sections[-1].lines == ["And 1,490 more pages."]


def test_ordinary_text_is_left_as_it_is():
    text = "Node.js 1.2.3 costs $4.50, e.g. at 10:30. Größe: 大"
    assert inert(text) == text


@settings(max_examples=30)
@given(st.lists(st.sampled_from(MARKUP), max_size=12).map("".join), st.sampled_from([1, 40]))
@example(" ".join(MARKUP[:13]), 1)
def test_a_pages_text_stays_text_and_within_each_limit(text, count):
    page = {"title": text, "diff": unified_diff("", "\n".join([text] * 30)), "content": text}
    pages = [page | {"url": f"{URL}/{number}?a=(|>)[]"} for number in range(count)]
    alert = alert_for({"modified": pages}, text, "site")
    for line in (alert.title, *(line for one in alert.sections for line in one.lines)):
        assert not re.search(r"://|other\.(com|org)\b|www\.|=\?|[\r\n\u202e]", line)

    slack = chat.slack(HOOK, alert)[1]
    assert len(slack["blocks"]) <= 50 and not re.search(r"[<>]|@\w", slack["text"])
    for block in slack["blocks"]:
        if block["type"] == "context":
            assert re.fullmatch(rf"<{URL}[^<>|]*\|Open the page>", block["elements"][0]["text"])
        else:
            most, shown = 150 if block["type"] == "header" else 3000, block["text"]["text"]
            assert block["text"]["type"] == "plain_text" and 0 < utf16_length(shown) <= most
            assert not re.search(r"[<>]|@\w", shown)

    url, discord = chat.discord(f"{HOOK}?thread_id=7", alert)
    (embed,) = discord["embeds"]
    assert url == f"{HOOK}?thread_id=7&wait=true" and discord["allowed_mentions"] == {"parse": []}
    assert utf16_length(embed["title"]) <= 256 and utf16_length(embed["description"]) <= 4096
    quoted = re.sub(rf"(?m)^\[Open the page\]\({URL}[^()\s]*\)$", "", embed["description"])
    assert not re.search(r"[\[\]<*`]|@\w", re.sub(r"\\.", " ", quoted + embed["title"]))

    ntfy = chat.ntfy("https://ntfy.example/deals", alert)[1]
    assert len(json.dumps(ntfy, ensure_ascii=False).encode()) <= 4096


def test_every_channel_tells_the_old_and_new_price(server, watch, site, make_site, mail):
    slack, discord, hook = (Receiver(make_site()) for _ in range(3))
    site["/"] = product_page("$49.90")
    monitor = watch(
        site.url(),
        slack_url=f"{slack.url}?hush-slack",
        discord_url=f"{discord.url}?hush-discord",
        email_to=["Bo@team.example"],
        webhook_url=hook.url,
        webhook_headers={"X-Token": "hush-header"},
    )
    slack.is_up = mail.is_up = False
    site["/"] = product_page("$39.90", text=html.escape(" ".join(MARKUP[:11])))
    monitor.check()
    # Those that are down hold up no other.
    (embed,) = discord.events(1)[0]["embeds"]
    assert "price: 49.90 → 39.90" in embed["description"] and embed["url"] == site.url()
    assert hook.events(1) and hook.accepted[0].headers["X-Token"] == "hush-header"
    assert "X-Token" not in discord.accepted[0].headers

    def failed():
        return {
            (one["channel"], one["status"]) for one in monitor.deliveries() if one["will_retry"]
        }

    wait_until(lambda: failed() == {("slack", 503), ("email", 451)})
    slack.is_up = mail.is_up = True
    assert "price: 49.90 → 39.90" in slack.events(1)[0]["blocks"][1]["text"]["text"]
    (message,) = mail.messages(1, "Bo@team.example")
    assert message["Subject"].startswith("Kettle: ") and "Bcc" not in message
    assert "price: 49.90 → 39.90" in message.get_content() and site.url() in message.get_content()

    # What a report shows can be sent back, and the secrets stay.
    report = monitor.patch(**monitor.report()["config"])
    assert report["channels"] == ["webhook", "slack", "discord", "email"]
    tried = server.client.post(f"{monitor.path}/test").json()["deliveries"]
    assert [(one["channel"], one["delivered"]) for one in tried] == [
        (channel, True) for channel in report["channels"]
    ]
    assert hook.events(2)[1]["event"] == "test"
    log = server.client.get("/v1/requests").json()["items"]
    logged = [server.client.get(f"/v1/requests/{one['id']}").json() for one in log]
    assert "hush" not in json.dumps([report, tried, monitor.deliveries(), logged]) + server.log()

    monitor.delete()
    assert not server.redis().keys(f"lw:*{monitor.id}*")


@pytest.fixture
def ntfy(tmp_path):
    if not shutil.which("ntfy"):
        pytest.skip("needs the ntfy server")
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    (config := tmp_path / "ntfy.yml").write_text(f"listen-http: {address}\n")

    def is_up():
        with suppress(httpx.TransportError):
            return httpx.get(f"http://{address}/v1/health", trust_env=False).is_success

    with subprocess.Popen(["ntfy", "serve", "-c", config], stderr=subprocess.DEVNULL) as process:
        try:
            wait_until(is_up, timeout=60)
            yield f"http://{address}"
        finally:
            process.terminate()


def test_a_real_ntfy_server_shows_it(watch, site, ntfy):
    site["/"] = product_page("49,90 €", "Théière")
    monitor = watch(site.url(), ntfy_url=f"{ntfy}/deals")
    site["/"] = product_page("39,90 €", "Théière", text=f"</p><p>{'茶' * 400}" * 30)
    monitor.check()
    shown = json.loads(wait_until(lambda: httpx.get(f"{ntfy}/deals/json?poll=1").text))
    assert shown["title"].startswith("Théière: ") and "price: 49.90 → 39.90" in shown["message"]
    assert shown["click"] == site.url() and "attachment" not in shown


def test_failures_are_told_in_words(watch, site, receiver):
    site["/"] = Reply(status=403)
    monitor = watch(site.url(), name="Shop", slack_url=receiver.url, error_after=1)
    site["/"] = article("Shop")
    monitor.check()
    failing, working = receiver.events(2)
    assert failing["text"] == "Shop: checks are failing" and "403" in str(failing["blocks"])
    assert working["text"] == "Shop: checks work again"


def test_a_channel_that_is_added_during_a_check_is_told(watch, site, receiver):
    site["/"] = article("One")
    monitor, reached, patched = watch(site.url()), threading.Event(), threading.Event()

    def slowly(hit):
        reached.set()
        patched.wait(60)
        return Reply(article("Two"))

    site["/"] = slowly
    monitor.ask()
    assert reached.wait(60)
    monitor.patch(slack_url=receiver.url)
    patched.set()
    assert receiver.events(1)[0]["text"] == "Two: changed"


def test_an_alert_that_is_refused_does_not_hold_up_the_next(watch, site):
    site["/"] = article("One")
    site["/hook"] = lambda hit: Reply("ok", status=200 if b"Three" in hit.body else 400)
    monitor = watch(site.url(), discord_url=site.url("/hook"))
    for title in ("Two", "Three"):
        site["/"] = article(title)
        monitor.check()
    wait_until(lambda: any(one["delivered"] for one in monitor.deliveries()), timeout=60)
    assert [one["will_retry"] for one in monitor.deliveries()[-2:]] == [False, False]


def test_an_old_outage_does_not_cost_an_alert_its_retries(server, watch, site, receiver):
    site["/"], receiver.is_up = article("One"), False
    monitor = watch(site.url(), slack_url=receiver.url)
    state = f"lw:outbox:alert:{monitor.id}:slack:state"
    server.redis().hset(state, "failing_since", time.time() - 2 * 86_400)
    site["/"] = article("Two")
    monitor.check()
    assert not wait_until(monitor.deliveries)[0]["will_retry"]
    site["/"] = article("Three")
    monitor.check()
    assert wait_until(lambda: monitor.deliveries()[1:])[0]["will_retry"]


def test_a_record_of_format_1_keeps_its_webhook(server, watch, site, receiver):
    site["/"] = article("One")
    monitor = watch(site.url(), webhook_url=receiver.url)
    server.redis().hdel(f"lw:monitor:{monitor.id}", "channels", "cron", "cron_due", "keep_results")
    site["/"] = article("Two")
    monitor.check()
    assert receiver.events(1)[0]["event"] == "changed" and monitor.report()["next_check"]


def test_what_cannot_be_delivered_is_refused(server, site, refused_site):
    for path, fields, words in [
        ("monitor", {"webhook_url": "nope"}, "http or https URL"),
        ("crawl", {"webhook_url": "nope"}, "http or https URL"),
        ("monitor", {"slack_url": "ada@team.example"}, "http or https URL"),
        ("monitor", {"webhook_headers": {"A": "b"}}, "needs `webhook_url`"),
        ("monitor", {"ntfy_url": site.url()}, "topic"),
        ("monitor", {"discord_url": refused_site.url("/hook")}, "private or reserved"),
        ("monitor", {"email_to": ["eve@home.example"]}, "LACEWING_EMAIL_RECIPIENTS"),
        ("monitor", {"email_to": ["eve%home.example@team.example"]}, "no address"),
        ("monitor", {"email_to": ["bo@team.example\nBcc: eve@home.example"]}, "no address"),
    ]:
        answer = server.client.post(f"/v1/{path}", json={"url": site.url()} | fields)
        assert answer.is_client_error and words in answer.text, fields
    with pytest.raises(Problem, match="no mail server"):
        check_recipients(["ada@home.example"], EmailSettings())


def test_mail_goes_under_tls_and_within_the_hours_limit(redis, redis_url, tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")

    def log_in(server, session, envelope, mechanism, given):
        return AuthResult(success=given.password == b"p@ss", handled=False)

    def sent(url):
        email_settings = EmailSettings(
            smtp_url=url,
            email_from="alerts@team.example",
            email_recipients=["@team.example"],
            emails_per_hour=2,
        )
        email = Email("ada", "1", ["bo@team.example"], alert_for({"diff": unified_diff("a", "b")}))

        async def once():
            async with Redis.from_url(redis_url) as client:
                runtime = SimpleNamespace(redis=client, email_settings=email_settings)
                return await send(runtime, email, 60)

        return asyncio.run(once()).get("error", "sent")

    with (
        closing(MailServer(tls_context=context, authenticator=log_in, auth_required=True)) as start,
        closing(MailServer(ssl_context=context)) as implicit,
    ):
        good = f"smtp://me:p%40ss@127.0.0.1:{start.port}"
        assert "not trusted" in sent(good)
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        assert "refused the login" in sent(f"smtp://me:wrong@127.0.0.1:{start.port}")
        assert sent(good) == sent(f"smtps://127.0.0.1:{implicit.port}") == "sent"
        assert "LACEWING_EMAILS_PER_HOUR" in sent(good)
        assert len(start.envelopes) == len(implicit.envelopes) == 1


def test_the_command(server, site, receiver):
    def run(*words, status=0):
        env = environment({"LACEWING_URL": server.url})
        ran = subprocess.run(
            [*LACEWING, "monitor", *words], env=env, capture_output=True, text=True
        )
        assert ran.returncode == status, ran.stderr
        return ran.stdout + ran.stderr

    site["/"] = article("News")
    flags = [
        "--text-appears",
        "tickets",
        "--text-appears",
        "Sorry, today",
        "--slack-url",
        receiver.url,
        "--name",
        "Gig",
    ]
    made = run("add", site.url(), *flags).split()[0]
    assert re.search(rf"{made} +active .* Gig", run("list"))
    wait_until(lambda: server.client.get(f"/v1/monitor/{made}").json()["check_count"])
    site["/"] = article("News", text="Tickets are on sale from today, at the door and by post.")
    assert '"tickets" appeared' in run("check", made)
    assert receiver.events(1)[0]["text"] == 'Gig: "tickets" appeared'
    site["/"], receiver.is_up = Reply(status=403), False
    assert "slack: failed. It answered 503." in run("test", made, status=1)
    run("check", made, status=1)
    assert "Check 3" in run("show", made)
    run("remove", made)
    assert "no monitor" in run("check", made, status=1)
