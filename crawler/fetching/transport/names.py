"""Looking up host names."""

import asyncio
import socket
import time
from collections import OrderedDict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from ipaddress import ip_address

CACHE_SECONDS = 60
MAX_NAMES = 1000

# The loop's own pool runs two lookups at once, so two dead names would hold up every host.
_LOOKUPS = ThreadPoolExecutor(32, thread_name_prefix="dns")


async def look_up(host: str) -> list[str]:
    """A host's addresses, as the system's resolver gives them."""
    lookup = partial(socket.getaddrinfo, host, None, type=socket.SOCK_STREAM)
    try:
        found = await asyncio.get_running_loop().run_in_executor(_LOOKUPS, lookup)
    except UnicodeError:
        raise socket.gaierror(socket.EAI_NONAME, "Not a valid host name") from None
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


def is_address(host: str) -> bool:
    try:
        return bool(ip_address(host).version)
    except ValueError:
        return False


class NameCache:
    def __init__(self) -> None:
        self._names: OrderedDict[str, tuple[float, list[str]]] = OrderedDict()

    async def addresses(self, host: str, *, patience: float | None = None) -> list[str]:
        """With `patience`, a name that is not found within that many seconds has none."""
        expires, found = self._names.get(host, (0, []))
        if expires > time.monotonic() and (found or patience):
            return found
        try:
            async with asyncio.timeout(patience):
                found = [host] if is_address(host) else await look_up(host)
        except (socket.gaierror, TimeoutError):
            if not patience:
                raise
            found = []
        self._names[host] = time.monotonic() + CACHE_SECONDS, found
        self._names.move_to_end(host)
        if len(self._names) > MAX_NAMES:
            self._names.popitem(last=False)
        return found
