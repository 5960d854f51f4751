// Durations in launch order, beside their histogram. Positions are percentages, so it needs no redrawing.
{
  const { el } = ks;

  const shape = (name, attributes, title) => {
    const [tag, ...classes] = name.split(".");
    const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
    node.classList.add(...classes);
    for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, key === "r" ? value : `${value}%`);
    if (title) node.appendChild(shape("title", {})).textContent = title;
    return node;
  };
  const canvas = (label, shapes) => {
    const node = shape("svg", {});
    node.setAttribute("role", "img");
    node.setAttribute("aria-label", label);
    node.append(...shapes.flat().filter(Boolean));
    return node;
  };
  const placed = (text, side, pct) => {
    const node = el("span", null, text);
    node.style[side] = `${pct}%`;
    return node;
  };
  const figure = (value) => value.toLocaleString("en-US", { maximumSignificantDigits: 7 });

  const evenTicks = (low, high, least = 0) => {
    const rough = Math.max(least, (high - low) / 6);
    const step = [1, 2, 5, 10].map((each) => each * 10 ** Math.floor(Math.log10(rough))).find((each) => each >= rough);
    const first = Math.ceil(low / step);
    return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, at) => (first + at) * step + 0);
  };
  const logTicks = (low, high) => {
    const [first, last] = [low, high].map((each) => Math.floor(Math.log10(each)));
    const decades = Array.from({ length: last - first + 1 }, (_, at) => 10 ** (first + at));
    const steps = high / low > 300 ? [1] : [1, 2, 5];
    return decades.flatMap((decade) => steps.map((step) => step * decade)).filter((tick) => tick >= low && tick <= high);
  };

  const timeAxis = ({ edges, log }) => {
    const warp = log ? Math.log : (value) => value;
    const [least, most] = [edges[0], edges.at(-1)];
    const margin = Math.max(0.06 * (most - least), 0.005 * most) || 1;
    const [low, high] = log ? [least / 1.2, most * 1.2] : [least - margin, most + margin];
    const y = (value) => (100 * (warp(high) - warp(value))) / (warp(high) - warp(low));
    return { y, ticks: (log ? logTicks : evenTicks)(Math.max(0, low), high) };
  };

  const marks = (block, x, y) =>
    block.points.map((values, at) => {
      const [first, end] = block.starts ? [block.starts[at], block.starts[at + 1] ?? block.count] : [at, at + 1];
      const [low, median = low, high = low] = values;
      const name = `${block.noun} ${figure(first + 1)}${end - first > 1 ? ` to ${figure(end)}` : ""}`;
      const title = `${name}: ${figure(median)} ${block.unit}${high > low ? ` (${figure(low)} to ${figure(high)})` : ""}`;
      const cx = x((first + end) / 2);
      const isOut = (value) => value < block.fences[0] || value > block.fences[1];
      const dot = (value) => shape(isOut(value) ? "circle.outlier" : "circle", { cx, cy: y(value), r: 3 }, title);
      const range = high > low && shape("line.range", { x1: cx, x2: cx, y1: y(low), y2: y(high) }, title);
      return [range, ...new Set([median, ...[low, high].filter(isOut)])].map((each) => (typeof each === "number" ? dot(each) : each));
    });

  const bins = ({ histogram, edges, unit }, y) =>
    histogram.map((count, at) => {
      const [top, bottom] = [y(edges[at + 1]), y(edges[at])];
      const box = { x: 0, y: top, width: Math.max(1.5, (100 * count) / Math.max(...histogram)), height: Math.max(0.8, bottom - top - 0.4) };
      return count > 0 && shape("rect.bin", box, `${figure(count)} from ${figure(edges[at])} to ${figure(edges[at + 1])} ${unit}`);
    });

  ks.draw.durations = (block) => {
    const { y, ticks } = timeAxis(block);
    const x = (place) => (100 * place) / block.count;
    const [p5, median, p95] = block.quantiles.map(y);
    const across = (name, at) => shape(name, { x1: 0, x2: 100, y1: at, y2: at });
    const behind = () => [
      shape("rect.usual", { x: 0, width: 100, y: p95, height: p5 - p95 }),
      ...ticks.map((tick) => across("line.rule", y(tick))),
      across("line.median", median),
    ];
    const warmUp = block.warm_up > 0 && shape("rect.warm", { x: 0, y: 0, width: Math.max(0.5, x(block.warm_up)), height: 100 });
    const points = marks(block, x, y).flat();
    const key = (kind, text) => el("span", null, el(`span.key.${kind}`), text);
    return el(
      "div.durations",
      null,
      el("p", null, block.text),
      el(
        "div.frame",
        null,
        el("div.times.aside", null, ticks.map((tick) => placed(`${figure(tick)} ${block.unit}`, "top", y(tick)))),
        canvas(block.text, [warmUp, behind(), points]),
        canvas("Histogram of the durations", [behind(), bins(block, y)]),
        el("div.places.aside", null, evenTicks(1, block.count, 1).map((tick) => placed(figure(tick), "left", x(tick - 0.5)))),
        el("div.aside", null, "how often"),
      ),
      el(
        "p.note.keys",
        null,
        key("dot", block.starts ? "A group's median, with its range" : `One ${block.noun}`),
        key("median", "Median"),
        key("usual", "5th to 95th percentile"),
        points.some((point) => point?.classList?.contains("outlier")) && key("dot.outlier", "Far from the rest"),
        warmUp && key("warm", "Warm-up"),
        block.log && el("span", null, "Logarithmic scale"),
      ),
    );
  };
}
