"""Lua scripts, each an atomic step in Redis.

A script gets one JSON argument, as the table `input`, and answers with JSON. A line
`--include path` stands for that file, relative to this package, the first time it appears.
"""

import re
from functools import cached_property
from hashlib import sha1
from pathlib import Path
from typing import Any

import orjson
import redis
import redis.asyncio
from redis.exceptions import NoScriptError

_INCLUDE = re.compile(r"^--include (\S+)$", re.MULTILINE)
_FRAME = """\
local input = cjson.decode(ARGV[1])
local clock = redis.call('TIME')
local now = clock[1] + clock[2] / 1e6
local function main()
{body}
end
return cjson.encode(main() or false)
"""


class Script:
    """Leave a key out of the input rather than giving None, which Lua sees as true.

    An empty Lua table comes back as `{}`, whether it stood for a list or a mapping.
    With `function`, the script answers what that function of the file returns.
    """

    def __init__(self, path: str, function: str | None = None) -> None:
        self._path = path
        self._call = f"return {function}(input)" if function else ""

    def __call__(self, client: redis.Redis, *bulk: bytes, **given: Any) -> Any:
        """`bulk` is ARGV[2] and on, for text so long that its copies in JSON would matter."""
        argument = orjson.dumps(given)
        try:
            return orjson.loads(client.evalsha(self._digest, 0, argument, *bulk))
        except NoScriptError:
            return orjson.loads(client.eval(self._source, 0, argument, *bulk))

    async def run_async(self, client: redis.asyncio.Redis, **given: Any) -> Any:
        argument = orjson.dumps(given)
        try:
            return orjson.loads(await client.evalsha(self._digest, 0, argument))
        except NoScriptError:
            return orjson.loads(await client.eval(self._source, 0, argument))

    @cached_property
    def _source(self) -> str:
        return _FRAME.format(body=_expand(self._path, set()) + self._call)

    @cached_property
    def _digest(self) -> str:
        return sha1(self._source.encode()).hexdigest()


def _expand(path: str, included: set[str]) -> str:
    if path in included:
        return ""
    included.add(path)
    text = (Path(__file__).parent / path).read_text()
    return _INCLUDE.sub(lambda match: _expand(match[1], included), text)
