// Shared by the dashboard and the report. Data reaches the page as text nodes only, never as markup.
"use strict";

const ks = {
  draw: {}, // by block type
  // Set by the dashboard or the report: query(), url(query), show(), panel(id).
  host: null,
  selected: null, // the rank of the chosen kernel
};

ks.el = (name, attributes, ...children) => {
  const [tag, ...classes] = name.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes ?? {})) {
    if (key.startsWith("on")) node[key] = value;
    else if (key === "tone") value && node.classList.add(`tone-${value}`);
    else if (value || value === 0) node.setAttribute(key, value);
  }
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
};

ks.block = (block) => ks.draw[block.type](block);

// A region whose blocks have not changed is left alone, and keeps its zoom, sorting and scroll.
ks.fill = (id, blocks, context = "") => {
  const region = document.getElementById(id);
  const content = context + JSON.stringify(blocks);
  if (region.drawn === content) return;
  region.drawn = content;
  const focused = region.contains(document.activeElement) && document.activeElement.id;
  region.querySelectorAll("div.plot").forEach(ks.dropPlot);
  region.replaceChildren(...blocks.map(ks.block));
  if (focused) document.getElementById(focused)?.focus();
};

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

ks.repaint = () => document.querySelectorAll("div.plot").forEach((node) => ks.paint(node));

// `chosen` holds other keys of the query by which rows are marked.
ks.select = (rank, chosen = {}) => {
  ks.selected = rank;
  const marks = Object.entries({ sel: rank, ...chosen });
  for (const row of document.querySelectorAll("tr.linked")) {
    row.classList.toggle("selected", marks.some(([key, value]) => key in row.link && String(row.link[key]) === String(value)));
  }
  ks.repaint();
};

ks.setTheme = (theme) => {
  document.documentElement.dataset.theme = theme;
  ks.repaint();
};

ks.themeButton = () => {
  const onclick = () => {
    const theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
    ks.setTheme(theme);
    ks.storage()?.setItem("kernelscope-theme", theme);
  };
  return ks.el("button.quiet", { onclick, title: "Light or dark", "aria-label": "Light or dark" }, "◐");
};

ks.storage = () => {
  try {
    return localStorage;
  } catch {
    return null; // some browsers deny it to files
  }
};

ks.setTheme(
  ks.storage()?.getItem("kernelscope-theme") ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light"),
);
