// Draws the figures of figures/. The page adds what only it knows: the theme, the size and the chosen kernel.

ks.draw.plot = (block) => {
  const node = ks.el(block.tall ? "div.figure.plot.tall" : "div.figure.plot", { role: "figure", "aria-label": block.label || "Chart" });
  Object.assign(node, { figure: structuredClone(block.figure), label: block.label });
  ks.onResize(node, () => ks.paint(node));
  return node;
};

ks.repaint = () => document.querySelectorAll("div.plot").forEach((node) => ks.paint(node));

ks.paint = async (node) => {
  if (!node.clientWidth) return;
  const { color, fontFamily } = getComputedStyle(node);
  const { data, layout } = node.figure;
  const isNew = !node.data;
  const page = {
    width: node.clientWidth,
    height: node.clientHeight,
    font: { color, family: fontFamily, size: 12 },
    modebar: { bgcolor: "rgba(0,0,0,0)", color: "#8b939e", activecolor: color },
  };
  const look = JSON.stringify(page);
  if (node.look === look) return ks.labelPlot(node, false);
  node.look = look;
  const config = { displaylogo: false, modeBarButtons: [["zoom2d", "pan2d", "resetScale2d"]], doubleClick: "reset" };
  await Plotly.react(node, data, { ...layout, ...page }, config);
  ks.labelPlot(node, true);
  if (!isNew) return;
  for (const change of ["relayout", "restyle"]) node.on(`plotly_${change}`, () => ks.labelPlot(node, true));
  // A point's `customdata` is a kernel's rank, or changes to the query.
  node.on("plotly_click", ({ points: [{ customdata: link }] }) => link != null && ks.go(typeof link === "object" ? link : { sel: link }));
};
