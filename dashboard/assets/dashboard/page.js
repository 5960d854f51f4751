// The dashboard's side: the URL is the only state. A change to it goes to the `query` store, and `page` comes back.
{
  const { el } = ks;
  const set = (id, props) => window.dash_clientside.set_props(id, props);
  const PAGES = { runs: "Runs", overview: "Overview", kernel: "Kernel", roofline: "Roofline", compare: "Compare", sweeps: "Sweeps", history: "History" };
  let asked = 0;
  let timer;
  let wanted = {}; // the changes that led to the page being fetched
  let gridContent;

  const ask = () => set("query", { data: { search: location.search, asked: ++asked } });

  ks.host = {
    query: () => new URLSearchParams(location.search),
    url: (query) => `${location.pathname}?${query}`,
    show(changes = {}) {
      wanted = changes;
      clearTimeout(timer);
      document.body.classList.add("loading");
      ask();
    },
    async panel(id) {
      const query = ks.host.query();
      query.set("panel", id);
      const response = await fetch(`panel?${query}`);
      if (!response.ok) throw new Error("The server could not compute it.");
      return response.json();
    },
  };
  addEventListener("popstate", () => ks.host.show());

  const download = ([label, name]) => {
    const refresh = () => (link.href = `export/${name}${location.search}`);
    const link = el("a", { onpointerenter: refresh, onfocus: refresh }, label);
    link.onclick = () => {
      refresh();
      link.closest("details").open = false;
    };
    refresh();
    link.setAttribute("download", "");
    return link;
  };

  const drawBar = (page) => {
    const links = Object.entries(PAGES).map(([name, label]) => {
      const link = ks.link("a", { page: name }, label);
      link.ariaCurrent = name === page.name ? "page" : null;
      return link;
    });
    const menu = el("details.menu", null, el("summary", null, "Export ▾"), el("div.card", null, page.exports.map(download)));
    const tools = el("div.tools", null, page.exports.length > 0 && menu, ks.themeButton());
    document.getElementById("bar").replaceChildren(el("b.brand", null, "kernelscope"), el("nav", null, links), tools);
  };

  const ruler = document.createElement("canvas").getContext("2d");
  const widthOf = (text, font) => {
    ruler.font = `${font} ${getComputedStyle(document.body).fontFamily}`;
    return ruler.measureText(text.replace(/\d/g, "0")).width;
  };
  const cellWidth = (cell) => widthOf(cell.text, "13px") + (cell.bar != null ? 28 : cell.tone ? 13 : 0);

  const column = (heading, at, rows) => {
    const longest = rows.map((cells) => cells[at]).sort((a, b) => b.text.length - a.text.length).slice(0, 30);
    const header = widthOf(heading.label, "600 12px") + (heading.numeric ? 0 : 18);
    const width = Math.ceil(Math.max(header, ...longest.map(cellWidth))) + 19;
    return {
      colId: heading.label,
      headerName: heading.label,
      valueGetter: { function: `cellOf(params).${heading.numeric ? "value" : "text"}` },
      comparator: heading.numeric ? { function: "unknownLast" } : undefined,
      cellRenderer: heading.elastic ? "Name" : "Cell",
      type: heading.numeric ? "rightAligned" : undefined,
      filter: !heading.numeric,
      sortingOrder: heading.numeric && at ? ["desc", "asc", null] : ["asc", "desc", null],
      hide: heading.priority > (innerWidth < 1400 ? 2 : innerWidth < 1800 ? 3 : 9),
      ...(heading.elastic ? { flex: 1, minWidth: 140 } : { width, minWidth: 36 }),
    };
  };

  const drawGrid = async (page) => {
    const { grid } = page;
    document.getElementById("split").hidden = !grid;
    if (!grid) return;
    const content = JSON.stringify(grid);
    if (content !== gridContent) {
      gridContent = content;
      document.getElementById("grid-title").textContent = grid.title;
      document.getElementById("grid-box").style.setProperty("--rows", grid.rows.length);
      ks.fill("grid-notes", [{ type: "notes", lines: grid.notes }]);
      const byLabel = (cells) => Object.fromEntries(grid.headings.map(({ label }, at) => [label, cells[at]]));
      set("grid", {
        columnDefs: grid.headings.map((heading, at) => column(heading, at, grid.rows)),
        rowData: grid.rows.map((cells, at) => ({ id: grid.links[at].sel, cells: byLabel(cells) })),
      });
    }
    const api = await dash_ag_grid.getApiAsync("grid");
    api.redrawRows();
    const row = api.getRowNode(String(ks.selected));
    if (row?.displayed) api.ensureNodeVisible(row);
  };

  // Columns and rows are replaced one after the other, so for a moment a column may have no cell.
  const cellOf = ({ data, colDef }) => data.cells[colDef.colId] ?? { text: "" };

  window.dashAgGridFunctions = {
    cellOf,
    unknownLast: (a, b, _rowA, _rowB, descending) => ks.compareCells({ value: a }, { value: b }, true, descending),
    isChosen: (id) => id === String(ks.selected),
    pickOnEnter: ({ event, data }) => event.key === "Enter" && ks.go({ sel: data.id }),
  };
  const renderer = (draw) => (params) => {
    const ref = (node) => void node?.replaceChildren(draw(cellOf(params)));
    return React.createElement("div", { ref });
  };
  window.dashAgGridComponentFunctions = { Cell: renderer(ks.cell), Name: renderer(ks.nameCell) };

  const scrollFor = (changes) => {
    if (changes.find) document.getElementById("panels")?.scrollIntoView();
    else if (changes.page) scrollTo(0, 0);
  };

  window.dash_clientside = {
    ...window.dash_clientside,
    kernelscope: {
      start: () => ({ search: location.search, asked }),
      pick: (cell) => ks.go({ sel: cell.rowId }),
      fail() {
        document.body.classList.remove("loading");
        const text = "Check that kernelscope serve is still running, then reload. After a restart, open the new address that it printed.";
        ks.fill("top", [{ type: "notice", title: "The server did not answer", text, links: [], error: true }]);
      },
      draw(page) {
        if (page.asked !== asked) return;
        // The address names the run, so that it shows the same one when more have appeared.
        if (page.run && !ks.host.query().has("run")) history.replaceState(null, "", ks.changed({ run: page.run }));
        document.title = `${page.title} · kernelscope`;
        drawBar(page);
        ks.fillControls("filters", page.filters);
        ks.fill("top", page.top);
        ks.fill("side", page.side);
        const hasPanels = page.rest.some((block) => block.type === "panels");
        ks.fill("rest", page.rest, hasPanels ? location.search : "");
        ks.select(page.selected, page.chosen);
        drawGrid(page);
        scrollFor(wanted);
        wanted = {};
        document.body.classList.remove("loading");
        clearTimeout(timer);
        if (page.refresh_ms) timer = setTimeout(ask, page.refresh_ms);
      },
    },
  };

  // Dash reports a failed request only to the console.
  const plainFetch = window.fetch;
  window.fetch = async (address, options) => {
    const isPage = String(address).includes("_dash-update-component");
    try {
      const response = await plainFetch(address, options);
      if (isPage && !response.ok) window.dash_clientside.kernelscope.fail();
      return response;
    } catch (error) {
      if (isPage) window.dash_clientside.kernelscope.fail();
      throw error;
    }
  };
}
