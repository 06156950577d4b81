"""One subscription for a whole API process, whose messages go to the threads that wait."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from queue import SimpleQueue
from secrets import token_hex

import redis

from worker.calls.call import Message

_SUBSCRIBE_SECONDS = 3.0
_PING_SECONDS = 5.0

logger = logging.getLogger(__name__)


class Inbox:
    def __init__(self, client: redis.Redis) -> None:
        self.channel = f"lw:inbox:{token_hex(8)}"
        self._client = client
        self._listeners: dict[str, set[SimpleQueue[Message]]] = {}
        self._lock = threading.Lock()
        self._subscribed = threading.Event()
        threading.Thread(target=self._stay_subscribed, name="inbox", daemon=True).start()

    @contextmanager
    def listen(self, topic: str) -> Iterator[SimpleQueue[Message]]:
        if not self._subscribed.wait(_SUBSCRIBE_SECONDS):
            raise redis.ConnectionError("no subscription for replies could be made")
        messages: SimpleQueue[Message] = SimpleQueue()
        with self._lock:
            self._listeners.setdefault(topic, set()).add(messages)
        try:
            yield messages
        finally:
            with self._lock:
                self._listeners[topic].remove(messages)
                if not self._listeners[topic]:
                    del self._listeners[topic]

    def _stay_subscribed(self) -> None:
        while True:
            try:
                self._receive()
            except redis.RedisError as error:
                logger.debug("The inbox is waiting for Redis: %s", error)
            self._subscribed.clear()
            time.sleep(0.2)

    def _receive(self) -> None:
        with self._client.pubsub() as subscription:
            subscription.subscribe(self.channel)
            while True:
                published = subscription.get_message(timeout=_PING_SECONDS)
                if published is None:
                    # A connection that was dropped silently fails only when it is written to.
                    subscription.ping()
                elif published["type"] == "subscribe":
                    self._subscribed.set()
                elif published["type"] == "message":
                    self._deliver(published["data"])

    def _deliver(self, published: bytes) -> None:
        if message := Message.receive(self._client, published):
            with self._lock:
                for messages in self._listeners.get(message.topic, ()):
                    messages.put(message)
