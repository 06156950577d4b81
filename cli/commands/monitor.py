"""Add, list, check and remove a server's monitors, and try their alerts.

The server's key comes from LACEWING_API_KEY.
"""

import time
from argparse import Namespace
from collections.abc import Callable

from cli import terminal
from cli.flags import Parser, options_from
from lacewing.client import Client
from lacewing.monitor import Check, MonitorReport
from lacewing.options.alerts import Channels, Conditions
from lacewing.options.monitors import NEVER_COMPARED, MonitorOptions, Schedule
from lacewing.options.schema import dump
from lacewing.problems import Code, Problem

_POLL_SECONDS = 0.25
_IDLE_SECONDS = 60
_CHECKS_SHOWN = 10


def configure(parser: Parser) -> None:
    acts: list[Callable[[Client, Namespace], int]] = [_add, _list, _show, _check, _test, _remove]
    names = [act.__name__.removeprefix("_") for act in acts]
    actions = parser.add_subparsers(required=True, metavar="|".join(names))
    for name, act in zip(names, acts, strict=True):
        action = actions.add_parser(name, help=act.__doc__, description=act.__doc__)
        action.set_defaults(act=act)
        action.add_argument(
            "--server", metavar="URL", help="Default: LACEWING_URL, or http://127.0.0.1:8000."
        )
        action.add_argument("--json", action="store_true", help="Print JSON, a line for each item.")
        if act is _add:
            action.add_argument("url", metavar="URL", help="The page, or where the site starts.")
            action.add_options(Conditions, "conditions")
            action.add_options(Channels, "channels")
            action.add_options(Schedule, "schedule")
            action.add_options(MonitorOptions, "what to read", without=["url", *NEVER_COMPARED])
        elif act is not _list:
            action.add_argument("id", metavar="ID", help="As `lacewing monitor list` shows it.")


def run(arguments: Namespace) -> int:
    with Client(arguments.server) as client:
        return int(arguments.act(client, arguments))


def _add(client: Client, arguments: Namespace) -> int:
    """Start watching a page or a site, and print the monitor's id."""
    options = options_from(arguments, MonitorOptions, url=arguments.url)
    monitor = client.create_monitor(**dump(options))  # type: ignore[call-arg]
    if arguments.json:
        terminal.write_json(monitor)
        return 0
    terminal.write(monitor.id)
    if monitor.channels:
        terminal.say(f"`lacewing monitor test {monitor.id}` tries its alerts.")
    else:
        terminal.say("It has no channel, such as --ntfy-url, so changes go only into its history.")
    return 0


def _list(client: Client, arguments: Namespace) -> int:
    """List the monitors, newest first."""
    monitors = list(client.monitors())
    if not monitors:
        terminal.say("There are no monitors. `lacewing monitor add URL` makes one.")
    elif arguments.json:
        for monitor in monitors:
            terminal.write_json(monitor)
    else:
        _write_monitors(monitors)
    return 0


def _show(client: Client, arguments: Namespace) -> int:
    """Print a monitor and its latest checks."""
    monitor = client.monitor(arguments.id)
    if arguments.json:
        terminal.write_json(monitor)
        return 0
    _write_monitors([monitor])
    if monitor.crawl_id:
        terminal.write(f"Its latest pages are the crawl {monitor.crawl_id}.")
    for check, _ in zip(client.monitor_checks(monitor.id), range(_CHECKS_SHOWN), strict=False):
        _write_check(check)
    return 0


def _check(client: Client, arguments: Namespace) -> int:
    """Check now, wait, and print what was found. The exit status is 1 if the check failed."""
    before = client.monitor(arguments.id)
    client.check_monitor(before.id)
    # A check that is under way may have read the page already, so ours follows it.
    number = before.check_count + 1 + before.checking
    deadline = time.monotonic() + _IDLE_SECONDS
    while (monitor := client.monitor(before.id)).check_count < number:
        if monitor.checking:
            deadline = time.monotonic() + _IDLE_SECONDS
        elif time.monotonic() > deadline:
            hint = "See that a worker is running. The check is made once one is free."
            raise Problem(Code.UNAVAILABLE, "No worker has begun the check.", hint=hint)
        time.sleep(_POLL_SECONDS)
    check = next(client.monitor_checks(monitor.id))
    if arguments.json:
        terminal.write_json(check)
    else:
        _write_check(check)
    return int(check.status == "error")


def _test(client: Client, arguments: Namespace) -> int:
    """Send a test to each of a monitor's channels. The exit status is 1 if one failed."""
    deliveries = client.test_monitor(arguments.id).deliveries
    for one in deliveries:
        if arguments.json:
            terminal.write_json(one)
        else:
            reason = one.error or ("" if one.delivered else f"It answered {one.status}.")
            outcome = "sent" if one.delivered else "failed"
            terminal.write(f"{one.channel}: {outcome}. {reason}".rstrip())
    return int(not all(one.delivered for one in deliveries))


def _remove(client: Client, arguments: Namespace) -> int:
    """Delete a monitor with its history."""
    monitor = client.delete_monitor(arguments.id)
    if arguments.json:
        terminal.write_json(monitor)
    else:
        terminal.say(f"Removed the monitor of {monitor.url}.")
    return 0


def _write_monitors(monitors: list[MonitorReport]) -> None:
    head = ["ID", "STATUS", "LAST CHANGE", "NEXT CHECK", "URL", "NAME"]
    rows = [
        [one.id, one.status, one.last_change or "never", one.next_check or "-", one.url, one.name]
        for one in monitors
    ]
    terminal.write_table(
        [head, *([" ".join((cell or "").split()) for cell in row] for row in rows)]
    )


def _write_check(check: Check) -> None:
    is_quiet = check.status == "changed" and not check.alerted
    note = ", which met no condition" if is_quiet else ""
    lines = [f"Check {check.number} at {check.checked_at}: {check.status}{note}"]
    if check.error:
        problem = Problem.from_dict(check.error)
        lines.append(f"{problem.detail} {problem.hint}")
    lines += [f"{match.message} ({match.url})" for match in check.matches or ()]
    lines.append(check.diff or "")
    for kind in ("added", "removed", "modified"):
        for page in getattr(check, kind) or ():
            lines += [f"{kind}: {page.url}", page.diff or ""]
    lines += [f"warning: {warning}" for warning in check.warnings]
    terminal.write("\n".join(line.rstrip("\n") for line in lines if line))
