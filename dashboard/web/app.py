"""The Dash application: a fixed frame, and one callback that fetches a page."""

from typing import Any

from dash import ClientsideFunction, Dash, Input, Output
from flask import Flask

from .. import assets
from .frame import frame
from .listening import MOST_BODY_BYTES
from .query import Query
from .routes import routes
from .site import Site


def create_app(site: Site, prefix: str = "/") -> Flask:
    server = Flask(__name__, static_folder=None)
    server.config["MAX_CONTENT_LENGTH"] = MOST_BODY_BYTES
    server.register_blueprint(routes(site), url_prefix=prefix)
    app = Dash(
        __name__,
        server=server,  # type: ignore[arg-type]
        title="kernelscope",
        update_title="",
        url_base_pathname=prefix,
        index_string=assets.text("dashboard.html"),
        include_assets_files=False,
        external_stylesheets=[f"{prefix}own/kernelscope.css"],
        external_scripts=[f"{prefix}own/plotly.js", f"{prefix}own/kernelscope.js"],
        add_log_handler=False,
    )
    app.layout = frame()

    def in_browser(name: str, *dependencies: Input | Output, **options: bool) -> None:
        app.clientside_callback(ClientsideFunction("kernelscope", name), *dependencies, **options)  # type: ignore[no-untyped-call]

    def fetch_page(asked: object) -> dict[str, Any]:
        given = asked if isinstance(asked, dict) else {}
        query = Query.parse(str(given.get("search", "")))
        return (site.progress(query) or site.page(query)) | {"asked": given.get("asked")}

    in_browser("start", Output("query", "data"), Input("query", "id"))
    app.callback(Output("page", "data"), Input("query", "data"))(fetch_page)
    in_browser("draw", Input("page", "data"), prevent_initial_call=True)
    in_browser("pick", Input("grid", "cellClicked"), prevent_initial_call=True)
    return server
