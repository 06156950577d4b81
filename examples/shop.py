"""The shop of `lacewing demo`, for tests and benchmarks too: python examples/shop.py [PORT]"""

import sys

from cli.demo.server import serve
from cli.demo.shop import WARES, layout, page_at

__all__ = ["WARES", "layout", "page_at"]

if __name__ == "__main__":
    serve(int(sys.argv[1]) if sys.argv[1:] else 8100)
