// The dashboard's side: the URL is the only state. A change to it goes to the `query` store, and `page` comes back.
{
  const { el } = ks;
  const PAGES = { runs: "Runs", overview: "Overview", kernel: "Kernel", roofline: "Roofline", compare: "Compare", sweeps: "Sweeps", history: "History" };
  let asked = 0;
  let timer;
  let wanted = {}; // the changes that led to the page being fetched
  let barContent;
  let held = {}; // the page's blocks, by digest

  const ask = () => dash_clientside.set_props("query", { data: { search: location.search, asked: ++asked, held: Object.keys(held) } });

  // The inverse of web/wire.py.
  const unpack = (page, parts) => {
    const known = { ...held, ...parts };
    held = {};
    const block = (digest) => (held[digest] = known[digest]);
    for (const name of ["filters", "top", "side", "rest"]) page[name] = page[name].map(block);
    page.grid = block(page.grid);
  };

  ks.host = {
    query: () => new URLSearchParams(location.search),
    url: (query) => `${location.pathname}?${query}`,
    show(changes = {}) {
      wanted = changes;
      clearTimeout(timer);
      document.body.classList.add("loading");
      document.querySelector("main")?.setAttribute("aria-busy", "true");
      // What is on the page already follows at once; the answer brings the rest.
      if (changes.sel != null && Object.keys(changes).length === 1) ks.select(Number(changes.sel));
      ask();
    },
  };
  addEventListener("popstate", () => ks.host.show());

  const download = ([label, name]) => {
    const refresh = () => (link.href = `export/${name}${location.search}`);
    const link = el("a", { onpointerenter: refresh, onfocus: refresh }, label);
    link.onclick = () => void refresh();
    refresh();
    link.setAttribute("download", "");
    return link;
  };

  const drawBar = (page) => {
    const content = JSON.stringify([page.name, page.exports]);
    if (content === barContent) return;
    barContent = content;
    const links = Object.entries(PAGES).map(([name, label]) => {
      const link = ks.link("a", { page: name }, label);
      return Object.assign(link, { id: `to-${name}`, ariaCurrent: name === page.name ? "page" : null });
    });
    const menu = ks.menu(el("summary", null, "Export ▾"), page.exports.map(download));
    const tools = el("div.tools", null, page.exports.length > 0 && menu, ks.themeButton());
    document.getElementById("bar").replaceChildren(el("b.brand", null, "kernelscope"), el("nav", null, links), tools);
  };

  const settle = () => {
    document.body.classList.remove("loading");
    document.querySelector("main")?.removeAttribute("aria-busy");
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
        settle();
        const text = "Check that kernelscope serve is still running, then reload. After a restart, open the new address that it printed.";
        ks.fill("top", [{ type: "notice", title: "The server did not answer", text, links: [], error: true }]);
      },
      draw(answer) {
        const { page, parts } = JSON.parse(answer);
        if (page.asked !== asked) return;
        unpack(page, parts);
        // The address names the run, so that it shows the same one when more have appeared.
        if (page.run && !ks.host.query().has("run")) history.replaceState(null, "", ks.changed({ run: page.run }));
        document.title = `${page.title} · kernelscope`;
        ks.keepingFocus(() => drawBar(page));
        ks.fillControls("filters", page.filters);
        ks.fill("top", page.top);
        ks.fill("side", page.side);
        const hasPanels = page.rest.some((block) => block.type === "panels");
        ks.fill("rest", page.rest, hasPanels ? location.search : "");
        ks.drawGrid(page.grid);
        ks.select(page.selected, page.chosen);
        scrollFor(wanted);
        wanted = {};
        settle();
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
