"""The Dash application: a fixed frame, one callback that fetches a page, and the routes beside it."""

from typing import Any

import msgspec
from dash import ClientsideFunction, Dash, Input, Output, dcc, html
from dash_ag_grid import AgGrid
from flask import Blueprint, Flask, Response, request
from werkzeug.utils import secure_filename

from kernelscope.errors import KernelscopeError

from .. import assets
from .query import Query
from .site import Site

_EXPORT_TYPES = {"csv": "text/csv", "json": "application/json", "html": "text/html"}


def create_app(site: Site, prefix: str = "/") -> Flask:
    server = Flask(__name__, static_folder=None)
    server.config["MAX_CONTENT_LENGTH"] = 1_000_000
    server.register_blueprint(_routes(site), url_prefix=prefix)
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
    app.layout = _frame()

    def in_browser(name: str, *dependencies: Input | Output, **options: bool) -> None:
        app.clientside_callback(ClientsideFunction("kernelscope", name), *dependencies, **options)  # type: ignore[no-untyped-call]

    def fetch_page(asked: dict[str, Any]) -> dict[str, Any]:
        return site.page(Query.parse(str(asked.get("search", "")))) | {"asked": asked.get("asked")}

    in_browser("start", Output("query", "data"), Input("query", "id"))
    app.callback(Output("page", "data"), Input("query", "data"))(fetch_page)
    in_browser("draw", Input("page", "data"), prevent_initial_call=True)
    in_browser("pick", Input("grid", "cellClicked"), prevent_initial_call=True)
    return server


def _frame() -> html.Div:
    """Empty regions, which assets/dashboard/ fills."""
    grid = AgGrid(
        id="grid",
        rowData=[],
        columnDefs=[],
        getRowId="params.data.id",
        rowClassRules={"chosen": "isChosen(params.data.id)"},
        eventListeners={"cellKeyDown": ["pickOnEnter(params)"]},
        dashGridOptions={"rowHeight": 28, "headerHeight": 30, "animateRows": False},
        style={"height": "100%"},
    )
    kernels = html.Section(
        [html.Header(html.H2(id="grid-title")), html.Div(grid, id="grid-box"), html.Div(id="grid-notes")],
        id="kernels",
        className="card",
    )
    top, side, rest = (html.Div(id=name, className="stack") for name in ("top", "side", "rest"))
    return html.Div(
        [
            dcc.Store(id="query"),
            dcc.Store(id="page"),
            html.Header(id="bar"),
            html.Div(id="filters", className="controls filters"),
            html.Main([top, html.Div([kernels, side], id="split", className="row", hidden=True), rest]),
        ]
    )


def _routes(site: Site) -> Blueprint:
    routes = Blueprint("kernelscope", __name__)
    own = {
        "kernelscope.css": (assets.stylesheet(), "text/css"),
        "kernelscope.js": (assets.script("dashboard"), "text/javascript"),
        "plotly.js": (assets.plotly_script(), "text/javascript"),
    }

    def query() -> Query:
        return Query.parse(request.query_string.decode(errors="replace"))

    @routes.get("/own/<any('kernelscope.css', 'kernelscope.js', 'plotly.js'):name>")
    def asset(name: str) -> Response:
        content, kind = own[name]
        response = Response(content, mimetype=kind, headers={"Cache-Control": "no-cache"})
        response.add_etag()
        response.make_conditional(request)
        return response

    @routes.get("/panel")
    def panel() -> Response:
        tables = site.panel(query(), request.args.get("panel", ""))
        return Response(msgspec.json.encode(tables), mimetype="application/json")

    @routes.get("/export/<any(csv, json, html):kind>")
    def export(kind: str) -> Response:
        asked = query()
        try:
            content = site.export(asked, kind)
        except KernelscopeError as fault:
            return Response(str(fault), 400, mimetype="text/plain")
        name = secure_filename(f"{asked.run or 'kernelscope'}-{asked.page or 'overview'}.{kind}")
        headers = {"Content-Disposition": f'attachment; filename="{name}"'}
        return Response(content.encode(errors="replace"), mimetype=_EXPORT_TYPES[kind], headers=headers)

    return routes
