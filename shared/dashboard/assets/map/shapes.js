// Turning the server's figures into SVG.

function svg(parent, name, attributes = {}) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [attribute, value] of Object.entries(attributes)) element.setAttribute(attribute, value);
  return parent.appendChild(element);
}

const moveTo = (element, [x, y]) => element.setAttribute("transform", `translate(${x} ${y})`);

/** Projects a figure's `polygons` and `lines`, and gives it a `box`. */
function project(figure) {
  const polygons = figure.polygons.map((rings) => rings.map((ring) => ring.map(toPlace)));
  const lines = figure.lines.map((line) => line.map(toPlace));
  return { ...figure, polygons, lines, box: boxAround([...polygons.flat(2), ...lines.flat()]) };
}

/** Leaves out what is within a pixel of the vertex before. A lone point is a line of no length, which shows as a dot. */
function trace(places, view) {
  let last = view.pixelOf(places[0]);
  let path = `M${last[0].toFixed(1)} ${last[1].toFixed(1)}h0`;
  for (const place of places) {
    const pixel = view.pixelOf(place);
    if (distance(pixel, last) < 1) continue;
    path += `L${pixel[0].toFixed(1)} ${pixel[1].toFixed(1)}`;
    last = pixel;
  }
  return path;
}

function drawFigure(parent, figure, view, attributes) {
  const group = svg(parent, "g", attributes);
  for (const rings of figure.polygons) svg(group, "path", { d: rings.map((ring) => `${trace(ring, view)}Z`).join("") });
  for (const line of figure.lines) svg(group, "path", { class: "line", d: trace(line, view) });
  return group;
}
