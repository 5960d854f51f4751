// The query holds the view. Changing it is the only way to change what is shown.

ks.changed = (changes) => {
  const query = ks.host.query();
  if ("page" in changes) query.delete("find");
  for (const [key, value] of Object.entries(changes)) {
    if (value === null || value === "") query.delete(key);
    else query.set(key, value);
  }
  return ks.host.url(query);
};

ks.go = (changes) => {
  const url = ks.changed(changes);
  if (url !== ks.changed({})) history.pushState(null, "", url);
  ks.host.show(changes);
};

// A real link, so that it can be copied or opened in a tab. Its address follows the query.
ks.link = (name, changes, ...children) => {
  const refresh = () => (link.href = ks.changed(changes));
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    ks.go(changes);
  };
  const link = ks.el(name, { onclick, onpointerenter: refresh, onfocus: refresh }, ...children);
  refresh();
  return link;
};

// `chosen` holds other keys of the query by which rows are marked.
ks.select = (rank, chosen = {}) => {
  ks.selected = rank;
  const marks = Object.entries({ sel: rank, ...chosen });
  for (const row of document.querySelectorAll("tr.linked")) {
    row.classList.toggle("selected", marks.some(([key, value]) => value !== null && key in row.link && String(row.link[key]) === String(value)));
  }
  document.dispatchEvent(new Event("kernelchosen"));
  ks.repaint();
};

// The ids of the metrics that are columns of the kernel grid.
ks.columnIds = () => [...new Set((ks.host.query().get("cols") ?? "").split(";").map((id) => id.trim()).filter(Boolean))];
