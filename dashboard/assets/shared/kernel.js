// The Kernel page's small blocks: the picker, and what is missing.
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
