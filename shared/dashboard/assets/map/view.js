// What part of the world a map shows. A "place" is [x, y] in web mercator, from 0 to 1; a "pixel" is within the map.

const TILE_PIXELS = 256;
const MIN_ZOOM = 1;
const MAX_ZOOM = 20;
const MAX_LATITUDE = 85.05;
const EQUATOR_METRES = 40075017;

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

function toPlace([longitude, latitude]) {
  const radians = (clamp(latitude, -MAX_LATITUDE, MAX_LATITUDE) * Math.PI) / 180;
  return [longitude / 360 + 0.5, 0.5 - Math.asinh(Math.tan(radians)) / (2 * Math.PI)];
}

function toDegrees([x, y]) {
  const latitude = (Math.atan(Math.sinh((0.5 - y) * 2 * Math.PI)) * 180) / Math.PI;
  return [(x - 0.5) * 360, latitude].map((degrees) => Number(degrees.toFixed(7)));
}

/** A box is [left, top, right, bottom], as places. */
function toBox([west, south, east, north]) {
  return [...toPlace([west, north]), ...toPlace([east, south])];
}

function boxAround(places) {
  const widen = (box, [x, y]) => [Math.min(box[0], x), Math.min(box[1], y), Math.max(box[2], x), Math.max(box[3], y)];
  return places.reduce(widen, [1, 1, 0, 0]);
}

const boxOfBoxes = (boxes) => boxAround(boxes.flatMap((box) => [box.slice(0, 2), box.slice(2)]));
const middleOf = (box) => [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2];
const boxesMeet = (a, b) => a[0] <= b[2] && b[0] <= a[2] && a[1] <= b[3] && b[1] <= a[3];

class View {
  centre = [0.5, 0.5];
  zoom = MIN_ZOOM;
  width = 0;
  height = 0;

  /** The width of the world, in pixels. */
  get scale() {
    return TILE_PIXELS * 2 ** this.zoom;
  }

  get middle() {
    return [this.width / 2, this.height / 2];
  }

  get metresPerPixel() {
    return (EQUATOR_METRES * Math.cos((toDegrees(this.centre)[1] * Math.PI) / 180)) / this.scale;
  }

  copy() {
    return Object.assign(new View(), this);
  }

  pixelOf([x, y]) {
    const scale = this.scale;
    return [(x - this.centre[0]) * scale + this.width / 2, (y - this.centre[1]) * scale + this.height / 2];
  }

  placeAt([x, y]) {
    const scale = this.scale;
    return [this.centre[0] + (x - this.width / 2) / scale, this.centre[1] + (y - this.height / 2) / scale];
  }

  /** What is in sight, and this share of the map's size beyond each edge. */
  box(margin = 0) {
    const first = this.placeAt([-margin * this.width, -margin * this.height]);
    const last = this.placeAt([(1 + margin) * this.width, (1 + margin) * this.height]);
    return [...first, ...last].map((value) => clamp(value, 0, 1));
  }

  /** The longer side of a box, in pixels. */
  sizeOf(box) {
    return Math.max(box[2] - box[0], box[3] - box[1]) * this.scale;
  }

  pan(right, down) {
    this.centre = this.placeAt([this.width / 2 - right, this.height / 2 - down]).map((value) => clamp(value, 0, 1));
  }

  /** The place under `pixel` stays there. */
  zoomBy(levels, pixel = this.middle) {
    const place = this.placeAt(pixel);
    this.zoom = clamp(this.zoom + levels, MIN_ZOOM, MAX_ZOOM);
    const moved = this.pixelOf(place);
    this.pan(pixel[0] - moved[0], pixel[1] - moved[1]);
  }

  /** Leaves a margin, and some surroundings of what is very small. */
  fit(box) {
    const scale = 0.75 * Math.min(this.width / (box[2] - box[0]), this.height / (box[3] - box[1]));
    this.centre = middleOf(box);
    this.zoom = clamp(Math.log2(scale / TILE_PIXELS), MIN_ZOOM, 17);
  }
}
