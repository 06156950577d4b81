"""Keys, usage, the request log, sessions, and the operator's routes."""

from collections.abc import AsyncGenerator
from typing import Any

from lacewing.accounts import Consumer, Key, KeyWork, NewKey, Usage
from lacewing.client.calls import Call, path_of
from lacewing.client.connection import Connected
from lacewing.client.keywords import takes
from lacewing.options.accounts import (
    ConsumerChanges,
    KeyOptions,
    Profile,
    RequestFilter,
    RevokeOptions,
    UsageOptions,
)
from lacewing.options.sessions import SessionRequest
from lacewing.request_log import LoggedRequest, RequestTrace
from lacewing.session import SessionReport


class Accounts(Connected):
    @takes(Profile)
    async def sign_up(self, email: str, **options: Any) -> NewKey:
        """Make an account and its first key. Most servers ask for the client's `admin_secret`."""
        call = Call("POST", "/v1/auth/signup", options | {"email": email}, self._admin_headers)
        return await self._connection.get(NewKey, call)

    @takes(KeyOptions)
    async def create_key(self, **options: Any) -> NewKey:
        """Make a key, which is shown only now. By default it is like this client's."""
        return await self._connection.get(NewKey, Call("POST", "/v1/auth/keys", options))

    def keys(self) -> AsyncGenerator[Key, None]:
        """The account's keys, oldest first."""
        return self._connection.items(Key, Call("GET", "/v1/auth/keys"))

    async def key(self, key_id: str) -> KeyWork:
        """A key, with the jobs and monitors that it started and that still run."""
        return await self._connection.get(KeyWork, Call("GET", path_of("auth", "keys", key_id)))

    @takes(RevokeOptions)
    async def revoke_key(self, key_id: str, **options: Any) -> KeyWork:
        """Revoke a key by its `id`. The answer lists the jobs and monitors that go on."""
        call = Call("DELETE", path_of("auth", "keys", key_id), options)
        return await self._connection.get(KeyWork, call)

    @takes(UsageOptions)
    async def usage(self, **options: Any) -> Usage:
        """A month's credits by day and route, and how many remain."""
        return await self._connection.get(Usage, Call("GET", "/v1/usage", options))

    @takes(RequestFilter)
    def requests(self, **options: Any) -> AsyncGenerator[LoggedRequest, None]:
        """The request log, newest first."""
        return self._connection.items(LoggedRequest, Call("GET", "/v1/requests", options))

    async def request(self, request_id: str) -> RequestTrace:
        """One request's stages, timings and hops."""
        call = Call("GET", path_of("requests", request_id))
        return await self._connection.get(RequestTrace, call)

    @takes(SessionRequest)
    async def create_session(self, **options: Any) -> SessionReport:
        """Start a session: empty, or from cookies or a saved login."""
        return await self._connection.get(SessionReport, Call("POST", "/v1/sessions", options))

    def sessions(self) -> AsyncGenerator[SessionReport, None]:
        """The account's sessions, newest first."""
        return self._connection.items(SessionReport, Call("GET", "/v1/sessions"))

    async def session(self, session_id: str) -> SessionReport:
        """What a session holds, without the values."""
        call = Call("GET", path_of("sessions", session_id))
        return await self._connection.get(SessionReport, call)

    async def delete_session(self, session_id: str) -> SessionReport:
        """Delete a session with its cookies and storage."""
        call = Call("DELETE", path_of("sessions", session_id))
        return await self._connection.get(SessionReport, call)

    def consumers(self) -> AsyncGenerator[Consumer, None]:
        """Every account. This and the two below need the client's `admin_secret`."""
        return self._connection.items(Consumer, self._as_admin("GET"))

    async def consumer(self, consumer_id: str) -> Consumer:
        """An account and its limits."""
        return await self._connection.get(Consumer, self._as_admin("GET", consumer_id))

    @takes(ConsumerChanges)
    async def update_consumer(self, consumer_id: str, **options: Any) -> Consumer:
        """Change the limits given, and no others."""
        return await self._connection.get(Consumer, self._as_admin("PATCH", consumer_id, **options))

    def _as_admin(self, method: str, /, *under: str, **fields: Any) -> Call:
        return Call(method, path_of("admin", "consumers", *under), fields, self._admin_headers)
