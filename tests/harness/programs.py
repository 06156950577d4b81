"""Real servers and proxies, run on loopback for the length of a test."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager

import pytest

from tests.harness.waiting import wait_until


def free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [one.getsockname()[1] for one in sockets]
    for one in sockets:
        one.close()
    return ports


@contextmanager
def running(name, *arguments, port):
    if not (program := shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")):
        pytest.skip(f"needs {name}")

    def listens():
        assert process.poll() is None, f"{name} did not start"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([program, *map(str, arguments)], stdout=subprocess.DEVNULL) as process:
        try:
            wait_until(listens)
            yield process
        finally:
            process.kill()


def nginx(folder, servers, port):
    temporary = "client_body proxy fastcgi uwsgi scgi".split()  # noqa: SIM905
    (folder / "nginx.conf").write_text(f"""
        daemon off; master_process off; pid {folder}/pid; error_log stderr crit; events {{}}
        http {{
            {"".join(f"{kind}_temp_path {folder}/{kind};" for kind in temporary)}
            access_log off; default_type text/html; {servers}
        }}""")
    return running("nginx", "-e", "stderr", "-c", folder / "nginx.conf", port=port)


@contextmanager
def tinyproxy(folder, *lines):
    """Gives its port, and a function that returns the request lines that it has had."""
    [port] = free_ports(1)
    settings, log = folder / f"{port}.conf", folder / f"{port}.log"
    own = [f"Port {port}", "Listen 127.0.0.1", "LogLevel Connect", f'LogFile "{log}"']
    settings.write_text("\n".join([*own, *lines, ""]))

    def asked():
        requests = [line for line in log.read_text().splitlines() if "Request (file" in line]
        return [line.partition("): ")[2].removesuffix(" HTTP/1.1") for line in requests]

    with running("tinyproxy", "-d", "-c", settings, port=port):
        yield port, asked


@contextmanager
def microsocks(*arguments):
    [port] = free_ports(1)
    with running("microsocks", "-i", "127.0.0.1", "-p", port, *arguments, port=port):
        yield port
