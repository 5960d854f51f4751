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

// Redraws only what changed, so that the other cards keep their zoom, sorting and scroll.
// Panels are always redrawn: their tables are not in their block.
ks.patch = (parent, blocks, isStale = false) => {
  const olds = [...parent.children];
  const drop = (node) => node && [node, ...node.querySelectorAll("div.plot")].filter((each) => each.figure).forEach(ks.dropPlot);
  blocks.forEach((block, at) => {
    const old = olds[at];
    const isGroup = ["row", "stack"].includes(block.type);
    const content = isGroup ? block.type : block.type === "card" && JSON.stringify(block);
    if (!isStale && content && old?.drawn === content && !old.querySelector("#panels")) {
      if (isGroup) ks.patch(old, block.children);
      return;
    }
    const node = Object.assign(ks.block(block), { drawn: content });
    drop(old);
    if (old) old.replaceWith(node);
    else parent.append(node);
  });
  for (const old of olds.slice(blocks.length)) {
    drop(old);
    old.remove();
  }
  return parent;
};

// Gives the focus back to the element that takes the place of the one that had it.
ks.keepingFocus = (change) => {
  const focused = document.activeElement;
  change();
  if (!focused?.isConnected && focused?.id) document.getElementById(focused.id)?.focus({ preventScroll: true });
};

// A change of `context` redraws the whole region.
ks.fill = (id, blocks, context = "") => {
  const region = document.getElementById(id);
  const [content, isStale] = [JSON.stringify(blocks), region.context !== context];
  if (region.drawn === content && !isStale) return;
  Object.assign(region, { drawn: content, context });
  ks.keepingFocus(() => ks.patch(region, blocks, isStale));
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
    row.classList.toggle("selected", marks.some(([key, value]) => value !== null && key in row.link && String(row.link[key]) === String(value)));
  }
  document.dispatchEvent(new Event("kernelchosen"));
  ks.repaint();
};

ks.ruler = document.createElement("canvas").getContext("2d");
ks.textWidth = (text, font) => {
  const { ruler } = ks;
  ruler.font = `${font} ${(ruler.family ??= getComputedStyle(document.body).fontFamily)}`;
  return ruler.measureText(text.replace(/\d/g, "0")).width;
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
  return ks.el("button.quiet", { id: "theme", onclick, title: "Light or dark", "aria-label": "Light or dark" }, "◐");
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

// A button, since the report keeps its state after the # of its address.
addEventListener("DOMContentLoaded", () => {
  const onclick = () => Object.assign(document.querySelector("main"), { tabIndex: -1 }).focus();
  document.body.prepend(ks.el("button.skip", { onclick }, "Skip to the content"));
});
