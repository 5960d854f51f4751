// The Kernel page's small blocks: the picker, bars, and what is missing.
{
  const { el, draw } = ks;

  draw.stepper = (block) => {
    // Never `disabled`, which would drop the focus on reaching the last kernel.
    const step = (id, label, sel) =>
      el(
        "button.step",
        { id: `${id}-kernel`, "aria-label": `${id} ${block.noun}`, "aria-disabled": sel === null && "true", onclick: () => sel !== null && ks.go({ sel, bsel: null }) },
        label,
      );
    const controls = draw.controls(block);
    controls.classList.add("stepper");
    if (block.previous === null && block.next === null) return controls;
    controls.append(step("previous", "‹ Previous", block.previous), step("next", "Next ›", block.next), el("span.aside", null, block.place));
    return controls;
  };

  const marker = (kind, pct) => {
    const node = el(`span.${kind}`);
    node.style.left = `${Math.max(0, Math.min(100, pct))}%`;
    return node;
  };

  draw.gauges = ({ bars, threshold }) => {
    const gauge = (bar) =>
      el(
        bar.tone ? "div.gauge.limiter" : "div.gauge",
        null,
        ks.metricName(bar.label, bar.metric),
        el("span.track", null, ks.meter(bar.pct, bar.tone), threshold != null && marker("threshold", threshold), bar.base != null && marker("before", bar.base)),
        el("span.number", null, bar.text),
        el("span.number.aside", null, bar.detail),
      );
    const keys = [
      threshold != null && el("span", null, el("span.threshold"), `From ${threshold}%, the busiest unit counts as the limit`),
      bars.some((bar) => bar.base != null) && el("span", null, el("span.before"), "Baseline"),
    ].filter(Boolean);
    return el("div", null, el("div.gauges", null, bars.map(gauge)), keys.length > 0 && el("p.note.keys", null, keys));
  };

  draw.breakdowns = (block) => el("div.breakdowns", { id: "breakdowns" }, block.children.map(ks.block));

  draw.gaps = (block) =>
    el(
      "details.gaps",
      { open: block.open && "open" },
      el("summary.aside", null, block.title),
      block.lines.map((line) => el("p.note", null, line)),
      block.command && el("p.note", null, "To collect them: ", el("code", null, block.command)),
    );

  draw.lacking = (block) =>
    el("div.lacking", null, block.items.flatMap((item) => [el("b", null, item.title), el("span.aside", null, item.text), el("code", null, item.command)]));
}
