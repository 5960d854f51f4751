// The report's side: everything is in the file, and the part of the URL after # says which run and kernel to show.
{
  const { el } = ks;
  const { pool, runs, first } = JSON.parse(document.getElementById("data").textContent);

  // The inverse of report/pool.py.
  const unpack = (value) => {
    if (typeof value !== "string" || value[0] !== "@") return expand(value);
    return expand(pool[value.slice(1)]);
  };
  const expand = (value) => {
    if (Array.isArray(value)) return value.map(unpack);
    if (value === null || typeof value !== "object") return value;
    return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, unpack(each)]));
  };

  let run, kernel;
  const SECTIONS = { overview: "Overview", compare: "Compare", kernel: "Kernel", roofline: "Roofline", sweeps: "Sweeps", history: "History" };

  // Draws what report/section.py describes, and returns the choice that it made.
  const fillSection = (name, section, query) => {
    document.getElementById(name).hidden = !section;
    const { title = "", above = [], below = [], absent = [], key, variants = {} } = section ?? {};
    const choice = query.get(key) ?? Object.keys(variants)[0];
    document.querySelector(`#${name} > h1`).textContent = title;
    const fields = unpack(above).filter((block) => block.type === "controls").flatMap((block) => block.fields);
    ks.fill(`${name}-above`, unpack(above));
    if (fields.some((field) => field.key === key)) document.getElementById(`set-${key}`).value = choice;
    ks.fill(`${name}-chosen`, unpack(Object.hasOwn(variants, choice) ? variants[choice] : absent));
    ks.fill(`${name}-below`, unpack(below));
    return section ? [[key, choice]] : [];
  };

  ks.host = {
    query: () => new URLSearchParams(location.hash.slice(1)),
    url: (query) => `#${query}`,
    panel: async (id) => unpack(kernel.panels[id] ?? []),
    async explain(id) {
      const name = id.split("[")[0];
      if (Object.hasOwn(run.explanations, name)) return unpack(run.explanations[name]);
      return [{ type: "notice", title: name, text: "A counter, or a metric of your own panels. For its values: kernelscope explain", links: [] }];
    },
    show(changes = {}) {
      const query = ks.host.query();
      const at = Object.hasOwn(runs, query.get("run")) ? query.get("run") : String(first);
      run = runs[at];
      const listed = unpack(run.options);
      const rank = query.get("sel") ?? listed[0][0];
      kernel = Object.hasOwn(run.kernels, rank) ? run.kernels[rank] : { verdict: run.absent, blocks: run.absent, panels: {} };

      const picker = { key: "sel", label: "Kernel", value: rank, options: listed, resets: [] };
      const options = runs.map((each, index) => [String(index), each.name]);
      const chooser = { key: "run", label: "Run", value: at, options, resets: ["sel"] };
      ks.fillControls("filters", runs.length > 1 ? [chooser, picker] : [picker]);
      document.getElementById("heading").textContent = run.name;
      ks.fill("overview", unpack(run.top));
      ks.fill("chosen", unpack(kernel.verdict));
      for (const name of ["middle", "compare", "roofline"]) ks.fill(name, unpack(run[name]), at);
      ks.fill("kernel", unpack(kernel.blocks), `${at} ${query.get("find")}`);
      const chosen = ["sweeps", "history"].flatMap((name) => fillSection(name, run.sections[name], query));
      ks.select(Number(rank), Object.fromEntries(chosen));
      for (const link of nav.children) link.hidden = !document.getElementById(link.dataset.section).querySelector(".card");
      if (changes.page) document.getElementById(changes.find ? "panels" : changes.page)?.scrollIntoView();
    },
  };

  const links = Object.entries(SECTIONS).map(([page, label]) => {
    const link = ks.link("a", { page }, label);
    link.dataset.section = page;
    return link;
  });
  const nav = el("nav", null, links);
  const tools = el("div.tools", null, el("div.controls", { id: "filters" }), ks.themeButton());
  document.getElementById("bar").append(el("b.brand", null, "kernelscope"), nav, tools);

  let theme;
  addEventListener("beforeprint", () => {
    theme = document.documentElement.dataset.theme;
    document.body.classList.add("printing");
    ks.setTheme("light");
  });
  addEventListener("afterprint", () => {
    document.body.classList.remove("printing");
    ks.setTheme(theme);
  });
  addEventListener("popstate", () => ks.host.show());
  ks.host.show();
}
