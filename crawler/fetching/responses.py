"""What a response says, apart from its body."""

import re
import time
from email.utils import mktime_tz, parsedate_tz

from scrapy.http import Response

from lacewing.problems import Code, Problem

_RANGE_FROM_START = re.compile(rb"bytes 0-(\d{1,18})/(\d{1,18})")
# Each of its lines may be for another crawler.
_SEPARATORS = {b"X-Robots-Tag": b"\n"}


def check_is_whole_page(response: Response) -> None:
    url, status = response.url, response.status
    if 300 <= status < 400:
        detail = f"{url} answered {status}, with neither a page nor a redirect to follow."
        raise Problem(Code.STATUS, detail, target_status=status)
    if status == 206:
        span = _RANGE_FROM_START.fullmatch(response.headers.get(b"Content-Range") or b"")
        if not span or int(span[1]) + 1 != int(span[2]):
            raise Problem(Code.STATUS, f"{url} sent only a part (206).", target_status=status)


def plain_headers(response: Response) -> dict[str, str]:
    """With names in lower case. Scrapy's `items` would look each name up again."""
    return {
        name.decode(errors="replace").lower(): _SEPARATORS.get(name, b", ")
        .join(values)
        .decode(errors="replace")
        for name, values in dict.items(response.headers)
    }


def retry_after(response: Response) -> float | None:
    """The seconds that a Retry-After header asks for, as a number or as a date."""
    value = (response.headers.get(b"Retry-After") or b"").decode("ascii", "replace").strip()
    if value.replace(".", "", 1).isdigit():
        return min(float(value), 2**31)
    try:
        date = parsedate_tz(value)
        return max(0.0, mktime_tz(date) - time.time()) if date else None
    except (ValueError, OverflowError):
        return None
