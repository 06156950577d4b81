"""How Chromium is started: scrapy-playwright's browser provider, and Chromium's switches."""

import asyncio
import logging
import os
import re
import sys
from contextlib import ExitStack, suppress
from itertools import takewhile
from typing import Any

import psutil
from playwright.async_api import Browser, Error
from scrapy_playwright.provider import PlaywrightBrowserProvider

from crawler.browser.authorities import trusting_home
from crawler.browser.proxy import GuardedProxy
from crawler.browser.usage import counted_in
from lacewing.settings import PREFIX

SCRIPT_HEAP_MB = 1024

# Chromium reads only the last --disable-features, so this repeats what Playwright needs off.
_FOR_PLAYWRIGHT = (
    "AvoidUnnecessaryBeforeUnloadCheckSync AvoidCorsURLLoaderRestartOnRedirect"
    " DestroyProfileOnBrowserClose HttpsUpgrades HttpsFirstBalancedModeAutoEnable PaintHolding"
    " ThirdPartyStoragePartitioning"
)
# Autofill alone would tell Google of every form that a page has.
_CALLING_OUT = (
    "AutofillServerCommunication AimEnabled LensOverlay MediaRouter NetworkTimeServiceQuerying"
    " OptimizationHints PreconnectToSearch Prerender2 Translate WebRtcHideLocalIpsWithMdns"
)
# Each costs a process or a rebuild for every page. Together they are half of its CPU time.
_WASTEFUL = (
    "InitialWebUI PreloadTopChromeWebUI RenderDocument SpareRendererForSitePerProcess"
    " WebUIOmniboxAimPopup WebUIOmniboxFullPopup WebUIOmniboxPopup"
)
# Behind a proxy Chromium cannot tell which addresses are private. The address guard can.
_GUARDED_BY_US = "LocalNetworkAccessChecks"
_FEATURES_OFF = " ".join([_FOR_PLAYWRIGHT, _CALLING_OUT, _WASTEFUL, _GUARDED_BY_US]).split()
_SWITCHES = [
    f"--disable-features={','.join(_FEATURES_OFF)}",
    "--disable-gpu",
    f"--js-flags=--max-old-space-size={SCRIPT_HEAP_MB}",
    # UDP would pass the proxy by. The full browser and the headless shell name this differently.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--autoplay-policy=user-gesture-required",
]
# On Linux the network process has no sandbox to lose, and its messages cost a twentieth of a page.
# The first two features are Playwright's, since Chromium reads only the last such switch.
_NETWORK_IN_PROCESS = (
    "--enable-features=CDPScreenshotNewSurface,SkipListAccountsWithoutGaiaCookies,"
    "NetworkServiceInProcess2"
)
_SYSTEM_SWITCHES = [_NETWORK_IN_PROCESS] if sys.platform == "linux" else []
# Playwright's words, then those of the setuid helper, and the places where Chromium gives up.
_SANDBOX_FAILURE = re.compile(
    r"sandboxing failed|Failed to move to new namespace|SUID sandbox|setuid sandbox"
    r"|FATAL:\S*(?:zygote_host|sandbox|credentials\.cc)"
)

logger = logging.getLogger(__name__)


def launch_options(executable: str) -> dict[str, Any]:
    return {
        "executable_path": executable,
        "args": [*_SWITCHES, *_SYSTEM_SWITCHES],
        "ignore_default_args": ["--disable-popup-blocking"],
        "chromium_sandbox": os.geteuid() != 0,
        "env": {name: value for name, value in os.environ.items() if not name.startswith(PREFIX)},
        # The browser lives as long as our process, which handles its own signals.
        "handle_sigint": False,
        "handle_sigterm": False,
        "handle_sighup": False,
    }


class ChromiumProvider(PlaywrightBrowserProvider):  # type: ignore[misc]
    """Chromium's own traffic goes to a proxy that refuses all of it. Each tab brings another."""

    def __init__(self, config: Any) -> None:
        super().__init__(config)
        self._refusing_proxy = GuardedProxy()
        self._held = ExitStack()
        self._process: psutil.Process | None = None
        self._essential: list[psutil.Process] = []

    async def launch_browser(self) -> Browser:
        options = self.config.launch_options
        options["proxy"] = await self._refusing_proxy.start()
        options["env"] |= await asyncio.to_thread(self._held.enter_context, trusting_home())
        try:
            browser: Browser = await super().launch_browser()
        except Error as error:
            if not (options["chromium_sandbox"] and _SANDBOX_FAILURE.search(error.message)):
                raise
            logger.warning("This system cannot run Chromium's sandbox, so it runs without one.")
            options["chromium_sandbox"] = False
            browser = await super().launch_browser()
        self._held.enter_context(counted_in("processes"))
        self._process = await _main_process(browser)
        self._essential = _with_driver(self._process) if self._process else []
        return browser

    def has_died(self) -> bool:
        """Playwright tells of Chromium's death a moment late, and never of its driver's."""
        try:
            return any(one.status() == psutil.STATUS_ZOMBIE for one in self._essential)
        except psutil.NoSuchProcess:
            return True

    def processes(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            if self._process and self._process.is_running():
                return [self._process, *self._process.children(recursive=True)]
        return []

    def memory(self) -> int:
        """The bytes that its processes hold apart from what they share."""
        total = 0
        for process in self.processes():
            with suppress(psutil.Error):
                held = process.memory_info()
                total += held.rss - getattr(held, "shared", 0)
        return total

    def kill(self) -> None:
        for process in self.processes():
            with suppress(psutil.Error):
                process.kill()

    async def close(self) -> None:
        self._refusing_proxy.close()
        with self._held:
            await super().close()


def _with_driver(chromium: psutil.Process) -> list[psutil.Process]:
    ours = psutil.Process()
    return [chromium, *takewhile(lambda parent: parent != ours, chromium.parents())]


async def _main_process(browser: Browser) -> psutil.Process | None:
    session = await browser.new_browser_cdp_session()
    listed = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
    with suppress(psutil.Error):
        process = psutil.Process(next(one["id"] for one in listed if one["type"] == "browser"))
        # A Chromium in a container of its own reports an id that means another process here.
        if psutil.Process() in process.parents():
            return process
    return None
