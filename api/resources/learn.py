"""Learn an `extract_schema` from examples, while the caller waits."""

from api.access import PAID_ONCE, buyer, count_as
from api.routing import Routes
from api.services import services
from lacewing.learning import LearnedSchema
from lacewing.options.learning import LearnRequest

routes = Routes("learn", "/v1", "Selectors, learnt from the values that you want.", "scrape")


@routes.serve("POST", "/learn", gives=[LearnedSchema], headers=PAID_ONCE)
def learn(options: LearnRequest) -> bytes:
    """Get an `extract_schema` that gives these values, and holds on the site's other pages."""
    count_as(len(options.pages))
    return services().scrapes.learn(buyer(options), options)
