// Lists and text boxes that each set one key of the query.
{
  const { el } = ks;

  const field = (spec) => {
    const id = `set-${spec.key}`;
    if (spec.link) return el("div.field.action", null, el("button.quiet", { id, onclick: () => ks.go(spec.link) }, spec.label));
    const cleared = Object.fromEntries(spec.resets.map((key) => [key, null]));
    const onchange = () => ks.go({ ...cleared, [spec.key]: input.value.trim() });
    const hints = { placeholder: spec.placeholder, title: spec.placeholder, spellcheck: "false", autocomplete: "off" };
    const input = spec.options
      ? el("select", { id, onchange, onpointerenter: () => (input.title = input.selectedOptions[0]?.text ?? "") }, spec.options.map(([value, label]) => new Option(label, value)))
      : el("input", { id, onchange, type: "text", ...hints });
    input.value = spec.value;
    return el("div.field", { "data-key": spec.key }, el("label.label", { for: id }, spec.label), input);
  };
  ks.draw.controls = (block) => el("div.controls", null, block.fields.map(field));

  // The Sweeps page has several controls for the one key `fix`, and each label must find its own.
  ks.draw.sweep_controls = (block) => {
    const bar = el("div.controls.sweep-controls", null, block.fields.map(field));
    bar.querySelectorAll("#set-fix").forEach((select, at) => (select.id = select.previousSibling.htmlFor = `set-fix-${at}`));
    return bar;
  };

  // Touches only the fields that changed, so that an answer which arrives during typing disturbs nothing.
  const refill = (bar, fields) => {
    const olds = new Map([...bar.children].map((node) => [node.shape, node]));
    const nodes = fields.map((spec) => {
      const shape = JSON.stringify({ ...spec, value: null });
      const node = olds.get(shape) ?? Object.assign(field(spec), { shape });
      const input = node.lastChild;
      if (spec.options || node.value !== spec.value) input.value = node.value = spec.value ?? "";
      olds.delete(shape);
      return node;
    });
    for (const old of olds.values()) {
      old.lastChild.onchange = null;
      old.remove();
    }
    nodes.forEach((node, at) => bar.children[at] === node || bar.insertBefore(node, bar.children[at] ?? null));
  };
  ks.fillControls = (id, fields) => ks.keepingFocus(() => refill(document.getElementById(id), fields));
}
