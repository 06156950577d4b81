"""Serve saved pages as the web does: from many hosts, each a while away. Runs until stopped.

    slow_web.py FOLDER PORT URL_FILE [--hosts 250] [--pages 8] [--latency 0.4]

FOLDER holds .html or .html.gz files. The hosts are 127.0.1.1 and up, so allow
127.0.1.0/24. URL_FILE is written once they listen, grouped by host as people's lists often are.
Each host has its own latency, and one in fifty takes five times as long.
"""

import argparse
import asyncio
import gzip
import random
from contextlib import suppress
from pathlib import Path

FOUND = b"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\nContent-Encoding: gzip\r\n"
MISSING = b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n"


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("port", type=int)
    parser.add_argument("url_file", type=Path)
    parser.add_argument("--hosts", type=int, default=250, help="at most 254")
    parser.add_argument("--pages", type=int, default=8, help="for each host")
    parser.add_argument("--latency", type=float, default=0.4, help="a usual host's, in seconds")
    args = parser.parse_args()
    bodies = [file.read_bytes() for file in sorted(args.folder.rglob("*.html.gz"))]
    bodies += [gzip.compress(file.read_bytes()) for file in sorted(args.folder.rglob("*.html"))]
    if not bodies:
        parser.error(f"there is no HTML file under {args.folder}")
    chance = random.Random(1)
    latency = {
        f"127.0.1.{number}": args.latency * (5 if number % 50 == 25 else chance.uniform(0.25, 1.75))
        for number in range(1, args.hosts + 1)
    }

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, OSError):
            while True:
                path = (await reader.readuntil(b"\r\n\r\n")).split()[1]
                await asyncio.sleep(latency[writer.get_extra_info("sockname")[0]])
                if path.startswith(b"/page/") and path[6:].isdigit():
                    body = bodies[int(path[6:]) % len(bodies)]
                    writer.write(FOUND + b"Content-Length: %d\r\n\r\n" % len(body) + body)
                else:
                    writer.write(MISSING)
                await writer.drain()
        writer.close()

    async with await asyncio.start_server(answer, list(latency), args.port) as server:
        hosts = [host for host in latency for _ in range(args.pages)]
        urls = (f"http://{host}:{args.port}/page/{n}\n" for n, host in enumerate(hosts))
        args.url_file.write_text("".join(urls))
        await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main())
