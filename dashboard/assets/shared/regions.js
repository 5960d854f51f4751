// Puts blocks on the page.

ks.block = (block) => ks.draw[block.type](block);

// Redraws only what changed, so that the other cards keep their zoom, sorting and scroll.
// Panels are always redrawn: their tables are not in their block.
ks.patch = (parent, blocks, isStale = false) => {
  const olds = [...parent.children];
  blocks.forEach((block, at) => {
    const old = olds[at];
    const isGroup = ["row", "stack"].includes(block.type);
    const content = isGroup ? block.type : block.type === "card" && JSON.stringify(block);
    if (!isStale && content && old?.drawn === content && !old.querySelector("#panels")) {
      if (isGroup) ks.patch(old, block.children);
      return;
    }
    const node = Object.assign(ks.block(block), { drawn: content });
    if (old) old.replaceWith(node);
    else parent.append(node);
  });
  for (const old of olds.slice(blocks.length)) old.remove();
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
