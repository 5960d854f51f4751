// A kernel's panels: each is fetched when it is opened, and a search opens those that match.

ks.panelsOpened = new Map(); // what the reader opened or closed stays so from kernel to kernel

ks.panel = (item) => {
  const { el } = ks;
  const body = el("div.tables");
  const heading = [el("span.index", null, item.number), el("b", null, item.title), el("span.aside", null, item.about)];
  const onclick = () => ks.panelsOpened.set(item.id, !node.open);
  const node = el("details.panel", { "data-panel": item.id }, el("summary", { onclick }, heading), body);
  let wanted = "";
  let isAsked = false;

  const narrow = () => {
    for (const table of body.querySelectorAll(".table")) {
      const isNamed = `${item.title}\n${table.querySelector("h3")?.textContent}`.toLowerCase().includes(wanted);
      const hasRows = ks.filterRows(table, isNamed ? "" : wanted);
      table.hidden = !isNamed && !hasRows;
    }
    // A metric that matches may have no value. Its table's note says why.
    const tables = [...body.querySelectorAll(".table")];
    if (tables.every((table) => table.hidden)) tables.forEach((table) => (table.hidden = !table.querySelector("p.note:not([hidden])")));
  };
  const load = async () => {
    if (isAsked || !node.open) return;
    isAsked = true;
    body.replaceChildren(el("p.note", null, "Computing…"));
    try {
      const blocks = await ks.host.panel(item.id);
      body.replaceChildren(...blocks.map(ks.block));
      if (!blocks.length) body.append(el("p.note", null, "This capture holds nothing for this panel."));
      narrow();
    } catch (error) {
      isAsked = false;
      body.replaceChildren(el("p.note", null, `${error.message} Close the panel and open it to try again.`));
    }
  };
  node.ontoggle = load;
  node.search = (text) => {
    wanted = text;
    node.hidden = !`${item.title.toLowerCase()}\n${item.words}`.includes(text);
    node.open = text ? !node.hidden : (ks.panelsOpened.get(item.id) ?? item.open);
    narrow();
    return !node.hidden;
  };
  return node;
};

ks.draw.panels = (block) => {
  const { el } = ks;
  const panels = block.items.map(ks.panel);
  const nothing = el("p.note", null, "No metric matches.");
  const search = () => {
    const found = panels.map((panel) => panel.search(input.value.trim().toLowerCase()));
    nothing.hidden = found.includes(true);
  };
  let timer;
  const oninput = () => {
    clearTimeout(timer);
    history.replaceState(null, "", ks.changed({ find: input.value }));
    timer = setTimeout(search, 200);
  };
  const input = el("input", { id: "find", type: "search", placeholder: "Search metrics", "aria-label": "Search metrics", oninput });
  input.value = ks.host.query().get("find") ?? "";
  search();
  return el("section.card", { id: "panels" }, el("header", null, el("h2", null, "Panels"), input), panels, nothing);
};
