// One function for each type of block that display/ builds.
{
  const { el, draw } = ks;
  const children = (block) => block.children.map(ks.block);
  const buttons = (links) => links.map(([label, link]) => ks.link("a.button", link, label));

  draw.row = (block) => ks.patch(el("div.row"), block.children);
  draw.stack = (block) => ks.patch(el("div.stack"), block.children);
  draw.notes = (block) => el("div", null, block.lines.map((line) => el("p.note", null, line)));

  draw.card = (block) => {
    const header = el("header", null, el("h2", null, block.title), el("span.aside", null, block.aside));
    return el("section.card", { id: block.name }, header, children(block));
  };

  draw.notice = (block) =>
    el(
      block.error ? "section.card.notice.error" : "section.card.notice",
      { role: block.error ? "alert" : "status" },
      el("h2", null, block.title),
      el("p", null, block.text),
      el("div.actions", null, buttons(block.links)),
    );

  draw.progress = (block) => {
    const bar = ks.meter(block.pct ?? 25);
    bar.classList.toggle("endless", block.pct == null);
    const value = { role: "progressbar", "aria-label": block.title, "aria-valuenow": block.pct && Math.round(block.pct) };
    return el("section.card.notice.progress", null, el("h2", null, block.title), el("div", value, bar), el("p", null, block.text));
  };

  const shares = (parts) => {
    const segments = parts.map(([tone, share, title]) => {
      const segment = el("span", { tone, title });
      segment.style.flexGrow = share;
      return segment;
    });
    const legend = parts.map(([tone, , text]) => el("span.toned", { tone }, text));
    return [el("div.shares", null, segments), el("div.legend", null, legend)];
  };

  const tile = ({ label, value, detail, link, parts }) => {
    const name = el("div.label", null, label);
    if (parts) return el("div.tile.wide", null, name, shares(parts));
    const below = el("div.detail", { title: detail }, link ? ks.link("a", link, detail) : detail);
    return el("div.tile", null, name, el("div.value", null, value), below);
  };
  const lead = ({ label, kernel, text, link }) =>
    el(
      "div.lead",
      null,
      el("span.label", null, label),
      el("b", { title: kernel }, kernel),
      el("span.reason", { title: text }, text),
      ks.link("a", link, "Open this kernel"),
    );
  draw.tiles = (block) => el("section.card.tiles", null, block.tiles.map(tile), block.lead && lead(block.lead));

  draw.warnings = (block) =>
    el(
      "details.warnings",
      null,
      el("summary", null, el("b", null, block.title), el("span", null, block.lines[0])),
      block.lines.map((line) => el("p", null, line)),
    );

  draw.verdict = (block) => {
    const onclick = async ({ target }) => {
      await navigator.clipboard.writeText(block.name);
      target.textContent = "Copied";
    };
    return el(
      "section.card.verdict",
      { tone: block.tone },
      el("div", null, el("h2", { title: block.name }, block.title), el("p", null, block.text)),
      navigator.clipboard && el("button.quiet", { onclick }, "Copy name"),
      block.link && ks.link("a.button", block.link, "See the evidence"),
    );
  };

  draw.answer = (block) =>
    el(
      "section.card.verdict.answer",
      { tone: block.tone, id: block.name },
      el("div", null, el("h2", null, block.title), el("p", null, block.text)),
      buttons(block.links),
    );

  draw.facts = (block) =>
    el("dl", null, block.facts.flatMap(([label, text]) => [el("dt", null, label), el("dd", null, text)]));

  const finding = (item) =>
    el(
      "li",
      null,
      el("b.number", { title: "The most that mending it could win" }, item.stake),
      el("div", null, item.kernel && ks.link("a.kernel", { ...item.link, find: null }, item.kernel), item.text),
      item.link.find && ks.link("a", item.link, "Evidence"),
    );
  draw.findings = (block) => el("ol.findings", null, block.items.map(finding));

  const toggle = (each) => {
    const button = el("button.toggle", { id: `toggle-${each.key}`, onclick: () => ks.go(each.link) }, each.label);
    button.ariaPressed = each.on;
    return button;
  };
  const toggles = ([label, items]) => [el("span.label", null, label), el("div", null, items.map(toggle))];
  draw.toggles = (block) => el("div.toggles", null, block.groups.flatMap(toggles));
  draw.toolbar = (block) => el("section.card.toolbar", null, children(block));
}
