// The blocks of the Roofline and Compare pages.

ks.draw.toolbar = (block) => ks.el("section.card.toolbar", null, block.children.map(ks.block));

ks.draw.answer = (block) =>
  ks.el(
    "section.card.verdict.answer",
    { tone: block.tone, id: block.name },
    ks.el("div", null, ks.el("h2", null, block.title), ks.el("p", null, block.text)),
    block.links.map(([label, link]) => ks.link("a.button", link, label)),
  );
