"""Firecrawl's API: a program written for it works here by changing its base URL."""

from flask import Blueprint

from api.firecrawl import answers, monitor_routes, routes, strays

mounts = Blueprint("firecrawl", __name__)
for name, prefix in answers.PREFIXES.items():
    mounts.register_blueprint(routes.routes, name=name, url_prefix=prefix)
    mounts.register_blueprint(
        monitor_routes.routes, name=f"{name}_monitors", url_prefix=f"{prefix}/monitor"
    )
# App-wide, since an unknown path has no blueprint.
mounts.after_app_request(answers.as_firecrawl_error)
mounts.before_app_request(strays.send_on)
mounts.after_app_request(strays.answer_both)
mounts.after_app_request(strays.point_the_way)
