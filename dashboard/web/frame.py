"""The fixed frame of the dashboard: empty regions, which assets/dashboard/ fills."""

from dash import dcc, html
from dash_ag_grid import AgGrid


def frame() -> html.Div:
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
    header = html.Header([html.H2(id="grid-title"), html.Div(id="grid-tools")])
    parts = [header, html.Div(grid, id="grid-box"), html.Div(id="grid-notes")]
    kernels = html.Section(parts, id="kernels", className="card")
    top, side, rest = (html.Div(id=name, className="stack") for name in ("top", "side", "rest"))
    return html.Div(
        [
            dcc.Store(id="query"),
            dcc.Store(id="page"),
            html.Header(id="bar"),
            html.Div(id="filters", className="controls filters", role="search"),
            html.Main([top, html.Div([kernels, side], id="split", className="row", hidden=True), rest]),
        ]
    )
