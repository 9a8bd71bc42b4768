// What lies behind a map's figures: the operator's tiles, and the municipalities that the operator has loaded.

const MAX_TILE_ZOOM = 19;

class Tiles {
  #images = new Map();

  constructor(element, template) {
    this.element = element;
    this.template = template;
  }

  /** Asks for the tiles in sight, and drops the others once those have come. */
  load(view) {
    const z = clamp(Math.round(view.zoom), 0, MAX_TILE_ZOOM);
    const [left, top, right, bottom] = view.box().map((edge) => Math.min(Math.floor(edge * 2 ** z), 2 ** z - 1));
    const wanted = new Set();
    for (let x = left; x <= right; x++) {
      for (let y = top; y <= bottom; y++) wanted.add(this.#image(z, x, y));
    }
    this.wanted = wanted;
    this.place(view);
    Promise.allSettled([...wanted].map(({ image }) => image.decode())).then(() => this.#dropUnwanted());
  }

  place(view) {
    for (const { image, z, x, y } of this.#images.values()) {
      const [left, top] = view.pixelOf([x / 2 ** z, y / 2 ** z]).map(Math.round);
      const [right, bottom] = view.pixelOf([(x + 1) / 2 ** z, (y + 1) / 2 ** z]).map(Math.round);
      const pixels = { left, top, width: right - left, height: bottom - top };
      for (const [name, value] of Object.entries(pixels)) image.style[name] = `${value}px`;
    }
  }

  #image(z, x, y) {
    const url = this.template.replaceAll("{z}", z).replaceAll("{x}", x).replaceAll("{y}", y);
    if (!this.#images.has(url)) {
      // Tile servers ask which site is calling. They are not told the page.
      const image = Object.assign(new Image(), { alt: "", referrerPolicy: "strict-origin", src: url });
      image.addEventListener("error", () => (image.hidden = true));
      this.#images.set(url, { image: this.element.appendChild(image), z, x, y });
    }
    return this.#images.get(url);
  }

  #dropUnwanted() {
    for (const [url, tile] of this.#images) {
      if (this.wanted.has(tile)) continue;
      tile.image.remove();
      this.#images.delete(url);
    }
  }
}

async function fetchMunicipalities(box) {
  const [west, north] = toDegrees(box.slice(0, 2));
  const [east, south] = toDegrees(box.slice(2));
  const reply = await fetch(`/dashboard/map/municipalities?bbox=${[west, south, east, north]}`);
  return (await reply.json()).map(project);
}

class Municipalities {
  figures = [];
  #asked = null;

  /** Resolves to whether there is something new to draw. Fewer of them come in finer detail, so zooming in asks again. */
  async load(view) {
    const sight = view.box();
    const covers = (box) => box[0] <= sight[0] && box[1] <= sight[1] && box[2] >= sight[2] && box[3] >= sight[3];
    if (this.#asked && covers(this.#asked.box) && view.zoom < this.#asked.zoom + 1.5) return false;
    const asked = (this.#asked = { box: view.box(0.3), zoom: view.zoom });
    const figures = await fetchMunicipalities(asked.box).catch(() => null);
    if (asked !== this.#asked) return false;
    if (figures) this.figures = figures;
    else this.#asked = null;
    return figures !== null;
  }

  /** Each name that fits in what is in sight of its municipality. */
  drawNames(parent, view) {
    const sight = view.box(-0.03);
    const taken = [];
    for (const figure of this.figures) {
      const half = 3.2 * figure.title.length;
      if (!boxesMeet(figure.box, sight) || view.sizeOf(figure.box) < 2 * half) continue;
      const { width, middle } = widestSpan(figure, sight);
      if (width * view.scale < 1.5 * half) continue;
      const [x, y] = view.pixelOf(middle);
      const room = [x - half - 8, y - 14, x + half + 8, y + 14];
      if (taken.some((other) => boxesMeet(other, room))) continue;
      taken.push(room);
      svg(parent, "text", { x, y: y + 4 }).textContent = figure.title;
    }
  }
}

/** A long level line within both the figure and the box. The middle of a crooked municipality may lie in another. */
function widestSpan(figure, box) {
  const top = Math.max(figure.box[1], box[1]);
  const bottom = Math.min(figure.box[3], box[3]);
  let best = { width: 0 };
  for (const share of [0.5, 0.35, 0.65, 0.2, 0.8]) {
    const y = top + share * (bottom - top);
    const crossing = ([x1, y1], [x2, y2]) => (y1 < y === y2 < y ? [] : [x1 + ((y - y1) * (x2 - x1)) / (y2 - y1)]);
    const edges = figure.polygons.flat().flatMap((ring) => ring.flatMap((end, at) => crossing(ring.at(at - 1), end)));
    const xs = edges.map((x) => clamp(x, box[0], box[2])).sort((a, b) => a - b);
    for (let at = 0; at < xs.length; at += 2) {
      const width = xs[at + 1] - xs[at];
      // A line nearer the edge has to be clearly longer.
      if (width > 1.3 * best.width) best = { width, middle: [xs[at] + width / 2, y] };
    }
  }
  return best;
}
