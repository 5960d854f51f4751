// A table with a value for each channel or core, as maps of cells. The figures are one click below.
{
  const { el } = ks;
  const MOST_ACROSS = 32;
  const digits = (value) => (Math.abs(value) < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });
  const figure = (value) => (value === null ? "–" : value.toLocaleString("en-US", digits(value)));
  const amount = (value, unit) => `${figure(value)}${unit === "%" ? "" : " "}${unit}`;

  const shaded = (pct, attributes) => {
    const cell = el(pct === null ? "span.cell.void" : "span.cell", attributes);
    cell.style.setProperty("--heat", `${Math.round(pct)}%`);
    return cell;
  };
  const ramp = () => el("span.ramp", null, Array.from({ length: 11 }, (_, at) => shaded(10 * at)));

  const cellsOf = (block, map, most) => {
    const across = Math.min(MOST_ACROSS, block.instances.length);
    const readout = el("span.readout");
    const cells = map.values.map((value, at) => {
      const title = `${block.noun} ${block.instances[at]}: ${value === null ? "no value" : amount(value, map.unit)}`;
      const show = () => (readout.textContent = title);
      return shaded(value && (100 * Math.abs(value)) / most, { title, role: "img", tabindex: at ? -1 : 0, onfocus: show, onpointerenter: show });
    });
    // One tab stop for the map; the arrows move within it.
    const onkeydown = (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -across, ArrowDown: across }[event.key];
      const next = cells[cells.indexOf(event.target) + step];
      if (!next) return;
      event.preventDefault();
      cells.forEach((cell) => (cell.tabIndex = cell === next ? 0 : -1));
      next.focus();
    };
    const rowName = (at) => `${block.instances[at]}–${block.instances[Math.min(at + across, cells.length) - 1]}`;
    const named = cells.flatMap((cell, at) => (at % across ? [cell] : [el("span.aside", null, rowName(at)), cell]));
    const grid = el("div.cells", { role: "group", "aria-label": `${map.label} by ${block.noun.toLowerCase()}`, onkeydown }, named);
    grid.style.setProperty("--across", across);
    return [grid, el("p.note.scale", null, "0", ramp(), amount(most, map.unit), readout)];
  };

  const mapOf = (block, map) => {
    const known = map.values.filter((value) => value !== null);
    const isFlat = known.length === map.values.length && known.every((value) => value === known[0]);
    const most = Math.max(...known.map(Math.abs));
    const words = el("p", null, el("b", null, ks.metricName(map.label, map.metric)), " ", map.text);
    const node = el("div.map", null, words, !isFlat && most > 0 && cellsOf(block, map, most));
    node.words = `${map.label}\n${map.metric}`.toLowerCase();
    return node;
  };

  const tableOf = ({ noun, instances, maps }) => {
    const headings = [noun, ...maps.map((map) => `${map.label} (${map.unit})`)].map((label) => ({ label, numeric: true }));
    const rows = instances.map((instance, at) => [instance, ...maps.map((map) => map.values[at])].map((value) => ({ text: figure(value), value })));
    return ks.block({ type: "table", title: "", headings, rows, links: [], notes: [] });
  };

  ks.draw.heat = (block) => {
    const ontoggle = () => figures.children.length < 2 && figures.append(tableOf(block));
    const figures = el("details", { ontoggle }, el("summary.aside", null, "As a table"));
    const node = el("div.figure.heat", null, el("h3", null, block.title), block.maps.map((map) => mapOf(block, map)), figures);
    return Object.assign(node, { label: block.title });
  };
}
