// The dashboard's side: the URL is the only state. A change to it goes to the `query` store, and `page` comes back.
{
  const { el } = ks;
  const set = (id, props) => window.dash_clientside.set_props(id, props);
  const PAGES = { runs: "Runs", overview: "Overview", kernel: "Kernel", roofline: "Roofline", compare: "Compare" };
  let asked = 0;
  let timer;
  let wanted = {}; // the changes that led to the page being fetched
  let gridContent;
  let gridRanks = [];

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
    const link = el("a", { download: "download", onpointerenter: refresh, onfocus: refresh }, label);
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

  const column = (heading, at, rows) => {
    const longest = Math.max(...rows.map((cells) => cells[at].text.length * 7.2 + (cells[at].bar != null ? 34 : cells[at].tone ? 13 : 0)));
    const width = Math.max(longest + 16, heading.label.length * 7 + (heading.numeric ? 26 : 40));
    return {
      colId: String(at),
      headerName: heading.label,
      valueGetter: { function: `params.data.cells[${at}].${heading.numeric ? "value" : "text"}` },
      comparator: heading.numeric ? { function: "unknownLast" } : undefined,
      cellRenderer: "Cell",
      type: heading.numeric ? "rightAligned" : undefined,
      filter: !heading.numeric,
      sortingOrder: heading.numeric && at ? ["desc", "asc", null] : ["asc", "desc", null],
      hide: heading.priority > 3 && innerWidth < 1600,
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
      gridRanks = grid.links.map((link) => link.sel);
      set("grid", {
        columnDefs: grid.headings.map((heading, at) => column(heading, at, grid.rows)),
        rowData: grid.rows.map((cells, at) => ({ id: gridRanks[at], cells })),
      });
    }
    const api = await dash_ag_grid.getApiAsync("grid");
    api.redrawRows();
    const row = api.getRowNode(String(ks.selected));
    if (row?.displayed) api.ensureNodeVisible(row);
  };

  window.dashAgGridFunctions = {
    unknownLast: (a, b, _rowA, _rowB, descending) => ks.compareCells({ value: a }, { value: b }, true, descending),
    isChosen: (id) => id === String(ks.selected),
    pickOnEnter: ({ event, data }) => event.key === "Enter" && ks.go({ sel: data.id }),
  };
  window.dashAgGridComponentFunctions = {
    Cell: ({ data, colDef }) =>
      React.createElement("div", { ref: (node) => void node?.replaceChildren(ks.cell(data.cells[colDef.colId])) }),
  };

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
        ks.select(page.selected);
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
