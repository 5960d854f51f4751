// A click or Enter on anything with data-metric opens a drawer that explains the metric.
{
  const { el } = ks;

  ks.explains = (metric) => (metric ? { "data-metric": metric, tabindex: 0, role: "button" } : {});
  ks.metricName = (label, id) => el("span", ks.explains(id), label);

  const columnLink = (id) => {
    const columns = ks.columnIds();
    const changes = { page: "overview", cols: [...new Set([...columns, id])].join(";") };
    return ks.link("a.button", changes, columns.includes(id) ? "See its column" : "Add as a column");
  };

  ks.draw.metric = (block) =>
    el(
      "header",
      null,
      el("h2", null, block.title),
      el("p.aside", null, el("code", null, block.id), block.number && ` · ${block.number}`, block.of && ` · for ${block.of}`),
      ks.host.hasGrid && block.can_be_column && columnLink(block.id),
    );

  const explain = async (opener) => {
    const body = el("div.stack", { "aria-live": "polite" }, el("p.note", null, "Looking it up…"));
    const close = el("button.quiet", { "aria-label": "Close", onclick: () => drawer.close() }, "✕");
    const drawer = el("dialog.drawer", { id: "explain", "aria-label": `About ${opener.textContent}` }, el("div", null, close, body));
    // Its child fills it, so a click on the dialog itself is one on the backdrop.
    drawer.onclick = ({ target }) => (target === drawer || target.closest("a")) && drawer.close();
    drawer.onclose = () => {
      drawer.remove();
      opener.focus({ preventScroll: true });
    };
    document.body.append(drawer);
    drawer.showModal();
    try {
      const blocks = await ks.host.explain(opener.dataset.metric);
      body.replaceChildren(...(blocks?.length ? blocks.map(ks.block) : [el("p", null, "There is no explanation of it here.")]));
    } catch (error) {
      body.replaceChildren(el("p", { role: "alert" }, `${error.message} Close this and try again.`));
    }
  };

  const handle = (event) => {
    const opener = event.target.closest?.("[data-metric]");
    if (!opener || opener.closest("dialog") || (event.type === "keydown" && !["Enter", " "].includes(event.key))) return;
    event.preventDefault();
    event.stopPropagation(); // the row around it may be a link
    explain(opener);
  };
  for (const type of ["click", "keydown"]) document.addEventListener(type, handle, true);
  addEventListener("popstate", () => document.getElementById("explain")?.close());
}
