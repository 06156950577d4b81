"""Real sites to crawl on loopback: the documentation that Debian packages."""

import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.load import served

# Each site's package, and the folder of its index.html under /usr/share/doc.
SITES = {
    "django": ("python-django-doc", "python-django-doc/html"),
    "python": ("python3.11-doc", "python3.11/html"),
    "postgresql": ("postgresql-doc-15", "postgresql-doc-15/html"),
    "octave": ("octave-doc", "octave/octave.html"),
    "sqlite": ("sqlite3-doc", "sqlite3"),
    "cmake": ("cmake-doc", "cmake-data/html"),
    "gnuplot": ("gnuplot-doc", "gnuplot/htmldocs"),
    # Never tune to these two: they show what carries over to other sites.
    "apache": ("apache2-doc", "apache2-doc/manual/en"),
    "sqlalchemy": ("python-sqlalchemy-doc", "python-sqlalchemy-doc/html"),
}


@contextmanager
def debian_folder(name: str) -> Iterator[Path]:
    """The site's files. The package is unpacked, and not installed."""
    package, folder = SITES[name]
    with tempfile.TemporaryDirectory() as home:
        subprocess.run(["apt-get", "download", "-qq", package], cwd=home, check=True)
        subprocess.run(["dpkg", "-x", *Path(home).glob("*.deb"), home], check=True)
        yield Path(home, "usr/share/doc", folder)


@contextmanager
def debian_site(name: str) -> Iterator[str]:
    """The URL of the site's first page."""
    with debian_folder(name) as folder, served(folder) as origin:
        yield f"{origin}/index.html"
