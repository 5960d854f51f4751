// Menus that drop down, and the arrow keys in any list.

// Moves the focus to the next or the previous of these elements.
ks.step = (event, among) => {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!by) return;
  event.preventDefault();
  const shown = [...among].filter((each) => each.offsetParent);
  shown[shown.findIndex((each) => each.contains(event.target)) + by]?.focus();
};

ks.menu = (summary, ...content) => {
  const close = () => {
    menu.open = false;
    summary.focus({ preventScroll: true });
  };
  const onkeydown = (event) => (event.key === "Escape" ? close() : ks.step(event, menu.querySelectorAll("summary, input, a, button")));
  const onclick = ({ target }) => void (target.closest("a, button") && close());
  const menu = ks.el("details.menu", { onkeydown }, summary, ks.el("div.card", { onclick }, ...content));
  return menu;
};

for (const type of ["pointerdown", "focusin"]) {
  addEventListener(type, ({ target }) => {
    for (const menu of document.querySelectorAll("details.menu[open]")) menu.open = menu.contains(target);
  });
}
