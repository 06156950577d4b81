"""A real S3 server on loopback."""

import os
import subprocess
from contextlib import contextmanager, suppress
from unittest.mock import patch

import httpx

from lacewing.problems import Problem
from tests.harness.programs import free_ports
from tests.harness.waiting import wait_until
from worker.store import Store

LOCATION = "s3://pages/lacewing"
CREDENTIALS = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_REGION": "local"}


@contextmanager
def seaweedfs(folder, host="127.0.0.1"):
    """Meanwhile the AWS_ variables are set so that `LOCATION` is a bucket of it."""
    parts = ("s3", "master", "volume", "filer")
    flags = [f"-{part}.port{protocol}" for part in parts for protocol in ("", ".grpc")]
    ports = dict(zip(flags, free_ports(len(flags)), strict=True))
    command = ["weed", "server", "-s3", f"-dir={folder}", f"-ip={host}", f"-ip.bind={host}"]
    command += ["-master.telemetry=false", "-s3.port.iceberg=0", "-master.volumeSizeLimitMB=16"]
    command += [*(f"{flag}={port}" for flag, port in ports.items())]
    settings = CREDENTIALS | {"AWS_ENDPOINT_URL": f"http://{host}:{ports['-s3.port']}"}

    def takes_objects():
        with suppress(httpx.TransportError, Problem):
            httpx.post(f"http://{host}:{ports['-filer.port']}/buckets/pages/", trust_env=False)
            Store(LOCATION).put("probe", b"x")
            return True

    with (
        patch.dict(os.environ, settings),
        subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) as server,
    ):
        try:
            wait_until(takes_objects, timeout=90, interval=0.5)
            yield
        finally:
            server.kill()
