// A plot or an svg.figure as a file that stands alone, on a solid background.
{
  const STYLES = `fill fill-opacity stroke stroke-width stroke-opacity stroke-dasharray stroke-linecap stroke-linejoin opacity color
    display visibility font-family font-size font-weight text-anchor dominant-baseline paint-order rx`.split(/\s+/);
  const background = () => getComputedStyle(document.body).getPropertyValue("--card").trim();

  const ofPlot = async (node) => {
    const layout = { ...node.layout, paper_bgcolor: background() };
    const size = { width: node.clientWidth, height: node.clientHeight };
    const address = await Plotly.toImage({ data: node.data, layout }, { format: "svg", ...size });
    const labels = node.querySelector(":scope > .labels > g");
    const over = labels ? new XMLSerializer().serializeToString(styledCopy(labels)) : "";
    return decodeURIComponent(address.slice(address.indexOf(",") + 1)).replace(/<\/svg>\s*$/, () => `${over}</svg>`);
  };

  const styledCopy = (node) => {
    const copy = node.cloneNode(true);
    const copies = [copy, ...copy.querySelectorAll("*")];
    [node, ...node.querySelectorAll("*")].forEach((each, at) => {
      const style = getComputedStyle(each);
      for (const name of STYLES) copies[at].style.setProperty(name, style.getPropertyValue(name));
    });
    return copy;
  };

  const ofFigure = (node) => {
    const copy = styledCopy(node);
    const { x, y, width, height } = node.viewBox.baseVal?.width ? node.viewBox.baseVal : node.getBBox();
    const frame = { x: x - 12, y: y - 12, width: width + 24, height: height + 24 };
    for (const name of ["width", "height", "max-width", "max-height"]) copy.style.removeProperty(name);
    for (const name of ["width", "height"]) copy.setAttribute(name, frame[name]);
    copy.setAttribute("viewBox", Object.values(frame).join(" "));
    copy.prepend(ks.svg("rect", { ...frame, fill: background(), stroke: "none" }));
    return new XMLSerializer().serializeToString(copy);
  };

  ks.asSvg = async (node) => new Blob([await (node.matches("div.plot") ? ofPlot : ofFigure)(node)], { type: "image/svg+xml" });

  ks.asPng = async (node) => {
    const image = new Image();
    image.src = `data:image/svg+xml,${encodeURIComponent(await (await ks.asSvg(node)).text())}`;
    await image.decode();
    const canvas = ks.el("canvas", { width: 2 * image.width, height: 2 * image.height });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    return new Promise((resolve) => canvas.toBlob(resolve));
  };
}
