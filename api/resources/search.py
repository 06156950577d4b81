"""Search the web, while the caller waits."""

from typing import Any

from api.access import PAID_ONCE, buyer, count_as
from api.errors import request_context
from api.routing import Routes
from api.services import services
from lacewing.options.search import SearchRequest
from lacewing.search import SearchResults

routes = Routes(
    "search", "/v1", "Web search, through the backends that the operator set.", "scrape"
)


@routes.serve("GET POST", "/search", gives=[SearchResults], headers=PAID_ONCE)
def search(options: SearchRequest) -> dict[str, Any]:
    """Search the web, and scrape the results if you wish."""
    count_as(options.calls)
    return services().searches.search(buyer(options), options, request_context()).to_dict()
