// The kernel grid's header: a chip for each metric that is a column, and a picker that adds more.
{
  const { el } = ks;
  const MOST_LISTED = 100;
  const setColumns = (ids) => ks.go({ cols: ids.join(";") });

  const chip = (id, label) => {
    const onclick = () => {
      document.getElementById("add-column").focus();
      setColumns(ks.columnIds().filter((each) => each !== id));
    };
    const title = `Remove the column ${label ?? id}`;
    return el("span.chip", null, ks.cell({ text: label ?? id, metric: label && id }), el("button", { onclick, title, "aria-label": title }, "×"));
  };

  const picker = (offered) => {
    const option = ([id, label = id, table = "Counter"]) =>
      el("button", { title: id, onclick: () => setColumns([...ks.columnIds(), id]) }, el("span", null, label), el("span.aside", null, table));
    const [options, note] = [el("div.options"), el("p.note", { role: "status" })];
    const search = () => {
      const [words, chosen] = [input.value.toLowerCase().split(/\s+/), ks.columnIds()];
      const has = (text) => words.every((word) => text.toLowerCase().includes(word));
      const found = offered.filter((each) => !chosen.includes(each[0]) && has(each.join(" ")));
      found.sort((a, b) => has(b[1] ?? "") - has(a[1] ?? ""));
      options.replaceChildren(...found.slice(0, MOST_LISTED).map(option));
      note.hidden = found.length > 0 && found.length <= MOST_LISTED;
      note.textContent = found.length ? `${found.length - MOST_LISTED} more: type to narrow the list.` : "No metric of this run matches.";
    };
    const onkeydown = (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      options.firstChild?.click();
    };
    const label = "Find a metric or counter";
    const input = el("input.filter", { type: "search", placeholder: label, "aria-label": label, oninput: search, onkeydown });
    const menu = ks.menu(el("summary", { id: "add-column" }, "+ Add a column"), input, options, note);
    menu.classList.add("picker");
    menu.ontoggle = () => {
      if (!menu.open) return;
      input.value = "";
      search();
      input.focus();
    };
    return menu;
  };

  ks.columnTools = ({ headings, offered }) => {
    const labels = new Map(headings.map(({ metric, label }) => [metric, label]));
    return [...ks.columnIds().map((id) => chip(id, labels.get(id))), picker(offered)];
  };
}
