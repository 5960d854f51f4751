"""Charts as plain plotly dicts. Nothing here imports Dash or plotly."""
