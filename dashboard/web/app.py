"""The Dash application: a fixed frame, and one callback that fetches a page."""

import msgspec
from dash import ClientsideFunction, Dash, Input, Output
from flask import Flask
from werkzeug.exceptions import BadRequest

from .. import assets
from .frame import frame
from .listening import MOST_BODY_BYTES
from .query import Query
from .routes import routes
from .site import Site
from .wire import packed


class _Asking(msgspec.Struct):
    search: str = ""
    asked: int = 0  # by which the browser drops an answer that has been overtaken
    held: frozenset[str] = frozenset()  # the digests of the blocks that it has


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

    def fetch_page(sent: object) -> str:
        try:
            asking = msgspec.convert(sent, _Asking)
        except msgspec.ValidationError as error:
            raise BadRequest(str(error)) from error
        query = Query.parse(asking.search)
        return packed((site.progress(query) or site.page(query)) | {"asked": asking.asked}, asking.held)

    in_browser("start", Output("query", "data"), Input("query", "id"))
    app.callback(Output("page", "data"), Input("query", "data"))(fetch_page)
    in_browser("draw", Input("page", "data"), prevent_initial_call=True)
    in_browser("pick", Input("grid", "cellClicked"), prevent_initial_call=True)
    return server
