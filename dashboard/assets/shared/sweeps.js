// The Sweeps page has several controls for the one key `fix`, and each label must find its own.
ks.draw.sweep_controls = (block) => {
  const bar = ks.draw.controls(block);
  bar.classList.add("sweep-controls");
  bar.querySelectorAll("#set-fix").forEach((select, at) => {
    select.id = select.previousSibling.htmlFor = `set-fix-${at}`;
  });
  return bar;
};
