// The area that is being drawn. From its third corner on it is in a form's field as GeoJSON, finished or not.

const CORNER_REACH_PIXELS = 14;
/** A pasted ring with more is shown, and not offered for editing. */
const MAX_EDITED_CORNERS = 100;

/** The corners of GeoJSON that could have been drawn here, or none. */
function cornersOf(text) {
  try {
    const { type, coordinates } = JSON.parse(text);
    const ring = coordinates[0];
    const isInDegrees = ring.every(([x, y]) => Math.abs(x) <= 180 && Math.abs(y) <= MAX_LATITUDE);
    if (type !== "Polygon" || coordinates.length > 1 || ring.length > MAX_EDITED_CORNERS || !isInDegrees) return [];
    return (distance(ring[0], ring.at(-1)) === 0 ? ring.slice(0, -1) : ring).map(toPlace);
  } catch {
    return [];
  }
}

class Draft {
  /** Whether a tap adds a corner. */
  isOpen = false;

  constructor(field, onChange) {
    this.field = field;
    this.onChange = onChange;
    this.corners = cornersOf(field.value);
  }

  get isArea() {
    return this.corners.length >= 3;
  }

  /** Takes what was typed or pasted into the field, and leaves that as it is. */
  readField() {
    this.corners = cornersOf(this.field.value);
    this.isOpen = false;
    this.onChange();
  }

  cornerNear(pixel, view) {
    return this.corners.findIndex((corner) => distance(view.pixelOf(corner), pixel) < CORNER_REACH_PIXELS);
  }

  start() {
    this.isOpen = true;
    this.#set([]);
  }

  add(place) {
    this.#set([...this.corners, place]);
  }

  move(index, place) {
    this.#set(this.corners.with(index, place));
  }

  undo() {
    this.#set(this.corners.slice(0, -1));
  }

  finish() {
    this.isOpen = false;
    this.#set(this.isArea ? this.corners : []);
  }

  clear() {
    this.isOpen = false;
    this.#set([]);
  }

  /** Which of the page's sentences to show, if any. */
  get advice() {
    if (!this.isOpen) return this.isArea ? "adjust" : null;
    return this.isArea ? "moreCorners" : "firstCorners";
  }

  draw(parent, view) {
    parent.replaceChildren();
    if (this.corners.length === 0) return;
    svg(parent, "path", { d: trace(this.corners, view) + (this.isArea ? "Z" : "") });
    for (const corner of this.corners) moveTo(svg(parent, "circle", { r: 6 }), view.pixelOf(corner));
  }

  #set(corners) {
    this.corners = corners;
    const ring = [...corners, ...corners.slice(0, 1)].map(toDegrees);
    this.field.value = this.isArea ? JSON.stringify({ type: "Polygon", coordinates: [ring] }) : "";
    this.onChange();
  }
}
