"""Make, list and delete sessions."""

from api.access import caller
from api.answers import Listing, Paging, id_in, page_of
from api.routing import Routes
from api.services import services
from lacewing.options.sessions import SessionRequest
from lacewing.session import SessionReport
from worker.sessions import records

routes = Routes("sessions", "/v1/sessions", "Logins that are kept between scrapes.", "sessions")


@routes.serve("POST", "", statuses=[201])
def create_session(options: SessionRequest) -> SessionReport:
    """Start a session: empty, or from cookies or a saved login."""
    return records.create(services().backend.redis, caller().account, options)


@routes.serve("GET", "")
def list_sessions(paging: Paging) -> Listing[SessionReport]:
    """This account's sessions, newest first."""
    found = records.newest(services().backend.redis, caller().account, id_in(paging.cursor))
    return page_of(((report.id, report) for report in found), paging)


@routes.serve("GET", "/<session_id>")
def get_session(session_id: str) -> SessionReport:
    """What a session holds, without the values."""
    return records.get(services().backend.redis, caller().account, session_id)


@routes.serve("DELETE", "/<session_id>")
def delete_session(session_id: str) -> SessionReport:
    """Delete a session. A job that has started keeps its copy until it ends."""
    return records.delete(services().backend.redis, caller().account, session_id)
