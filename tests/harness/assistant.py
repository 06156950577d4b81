"""An assistant's side of the Model Context Protocol."""

from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from tests.harness.stack import LACEWING, environment


class Assistant:
    """The official client, talking to a real `lacewing mcp`."""

    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self._portal.call(self._client.list_tools).tools}

    def call(self, tool, **arguments):
        return self._portal.call(self._client.call_tool, tool, arguments)

    def ask(self, tool, **arguments):
        return self._text(self.call(tool, **arguments), is_error=False)

    def error(self, tool, **arguments):
        return self._text(self.call(tool, **arguments), is_error=True)

    def _text(self, result, is_error):
        [content] = result.content
        assert result.is_error == is_error, content.text
        return content.text


@contextmanager
def connected(arguments, settings, **options):
    command, *rest = [*LACEWING, *arguments]
    server = StdioServerParameters(command=command, args=rest, env=environment(settings))
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, **options)) as client,
    ):
        yield Assistant(portal, client)
