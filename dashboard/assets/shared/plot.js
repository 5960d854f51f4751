// Draws the figures of figures/. The page adds what only it knows: the theme, the size and the chosen kernel.

ks.plotSizes = new ResizeObserver((entries) => entries.forEach((entry) => ks.paint(entry.target)));

ks.draw.plot = (block) => {
  const node = ks.el(block.tall ? "div.plot.tall" : "div.plot", { role: "figure", "aria-label": block.label || "Chart" });
  Object.assign(node, { figure: structuredClone(block.figure), label: block.label });
  ks.plotSizes.observe(node);
  return node;
};

ks.dropPlot = (node) => {
  ks.plotSizes.unobserve(node);
  node.figure = null;
};

// A point's `customdata` is a kernel's rank, or changes to the query.
ks.linkOf = (data) => (typeof data === "object" ? data : { sel: data });

// Rings around the points of the chosen kernel, where there are others to tell it from.
ks.rings = (traces, colour) => {
  const points = traces.flatMap((trace) => (trace.customdata ?? []).map((rank, at) => ({ rank, trace, at })));
  const chosen = points.filter((point) => point.rank === ks.selected);
  if (!chosen.length || chosen.length === points.length) return [];
  const size = chosen.map(({ trace, at }) => (trace.marker?.size?.[at] ?? trace.marker?.size ?? 6) + 9);
  const [x, y] = ["x", "y"].map((key) => chosen.map(({ trace, at }) => trace[key][at]));
  const marker = { symbol: "circle-open", color: colour, size, opacity: 1, line: { width: 2 } };
  return [{ name: "selected", mode: "markers", x, y, marker, hoverinfo: "skip", showlegend: false }];
};

ks.paint = async (node) => {
  if (!node.figure || !node.clientWidth) return;
  const { color, fontFamily } = getComputedStyle(node);
  const { data, layout } = node.figure;
  const isNew = !node.data;
  const page = {
    width: node.clientWidth,
    height: node.clientHeight,
    font: { color, family: fontFamily, size: 12 },
    modebar: { bgcolor: "rgba(0,0,0,0)", color: "#8b939e", activecolor: color },
  };
  const rings = ks.rings(data, color);
  const look = JSON.stringify([page, rings.length && ks.selected]);
  if (node.look === look) return;
  node.look = look;
  const config = { displaylogo: false, modeBarButtons: [["zoom2d", "pan2d", "resetScale2d"]], doubleClick: "reset" };
  await Plotly.react(node, [...data, ...rings], { ...layout, ...page }, config);
  ks.turnLabels(node);
  if (!isNew) return;
  node.on("plotly_relayout", () => ks.turnLabels(node));
  node.on("plotly_click", ({ points: [point] }) => point.customdata != null && ks.go(ks.linkOf(point.customdata)));
};
