// A map: its layers, its buttons, and what is said about the thing that was chosen on it.
//
// Paths are in pixels, since SVG's numbers are too coarse for a parcel on a map of the world. While the map moves they
// are only shifted and stretched, and they are traced again when it rests.

const REST_MS = 120;
/** An item that is smaller than this is marked with a dot. */
const SMALLEST_PIXELS = 9;
const PIN = "M0 0C-3-7-9-11-9-17a9 9 0 0 1 18 0C9-11 3-7 0 0Z";
const NUMBERS = new Intl.NumberFormat(document.documentElement.lang);

class WatchMap {
  view = new View();
  municipalities = new Municipalities();
  chosen = null;
  #drawnView = null;
  #restTimer = 0;

  constructor(element) {
    const { items, events, extent, tiles, field } = JSON.parse(element.dataset.map);
    this.element = element;
    this.surface = this.part("surface");
    this.items = items.map(project);
    this.events = events.map((event) => ({ ...project(event), pin: toPlace(event.pin) }));
    this.extent = toBox(extent);
    this.tiles = tiles && new Tiles(this.part("tiles"), tiles);
    const canvas = svg(this.surface, "svg", { "aria-hidden": true });
    this.shapes = svg(canvas, "g");
    this.pins = svg(canvas, "g");
    this.draftLayer = svg(canvas, "g", { class: "draft" });
    if (field) this.#offerDrawing(document.getElementById(field));
    followPointers(this);
    followKeys(this);
    if (this.part("search")) this.#offerSearch(this.part("search"));
    // A map in a closed section has no size until that is opened.
    new ResizeObserver(() => this.#resized()).observe(this.surface);
  }

  part(name) {
    return this.element.querySelector(`[data-part="${name}"]`);
  }

  act(action) {
    if (action === "in") this.view.zoomBy(1);
    else if (action === "out") this.view.zoomBy(-1);
    else if (action === "fit") this.view.fit(this.#everything());
    else this.draft[action]();
    if (action === "start") this.surface.focus({ preventScroll: true });
    this.moved();
  }

  /** Goes to an item or an event. An event may be as large as a province, so its pin is what is shown. */
  show(id) {
    const figure = this.#find(id);
    if (!figure) return;
    if (figure.pin) this.view.centre = figure.pin;
    else this.view.fit(figure.box);
    this.#choose(figure);
    this.element.scrollIntoView({ block: "nearest" });
  }

  tapped({ pixel, corner, target }) {
    if (!this.draft?.isOpen) return this.#choose(this.#find(target.closest("[data-id]")?.dataset.id));
    if (corner < 0) this.draft.add(this.view.placeAt(pixel));
    else if (corner === 0 && this.draft.isArea) this.draft.finish();
  }

  moved() {
    if (!this.#drawnView) return;
    const [x, y] = this.view.pixelOf(this.#drawnView.placeAt([0, 0]));
    this.shapes.setAttribute("transform", `translate(${x} ${y}) scale(${this.view.scale / this.#drawnView.scale})`);
    this.tiles?.place(this.view);
    this.#drawMarks();
    clearTimeout(this.#restTimer);
    this.#restTimer = setTimeout(() => this.#rested(), REST_MS);
  }

  #find(id) {
    return id && [...this.events, ...this.items].find((figure) => figure.id === id);
  }

  #everything() {
    const boxes = this.items.map((item) => item.box);
    if (this.draft?.isArea) boxes.push(boxAround(this.draft.corners));
    if (boxes.length === 0) boxes.push(...this.events.map((event) => event.box));
    return boxes.length > 0 ? boxOfBoxes(boxes) : this.extent;
  }

  #resized() {
    if (this.surface.clientWidth === 0) return;
    this.view.width = this.surface.clientWidth;
    this.view.height = this.surface.clientHeight;
    if (!this.#drawnView) this.view.fit(this.#everything());
    this.#rested();
  }

  async #rested() {
    this.#draw();
    this.tiles?.load(this.view);
    if (await this.municipalities.load(this.view)) this.#draw();
  }

  #draw() {
    const view = (this.#drawnView = this.view.copy());
    const near = view.box(0.5);
    const isNear = (figure) => boxesMeet(figure.box, near);
    const marked = (figure, kind) => ({ class: figure === this.chosen ? `${kind} chosen` : kind, "data-id": figure.id });
    this.shapes.replaceChildren();
    this.shapes.removeAttribute("transform");
    const land = svg(this.shapes, "g", { class: "municipalities" });
    for (const figure of this.municipalities.figures.filter(isNear)) drawFigure(land, figure, view);
    if (!this.tiles) this.municipalities.drawNames(svg(this.shapes, "g", { class: "names" }), view);
    for (const event of this.events.filter(isNear)) drawFigure(this.shapes, event, view, marked(event, "event"));
    // The small lie on top of the large, so that each can be chosen.
    for (const item of this.items.filter(isNear).sort((a, b) => view.sizeOf(b.box) - view.sizeOf(a.box))) {
      const group = drawFigure(this.shapes, item, view, marked(item, "item"));
      if (view.sizeOf(item.box) < SMALLEST_PIXELS) moveTo(svg(group, "circle", { r: 4 }), view.pixelOf(middleOf(item.box)));
    }
    this.#drawMarks();
  }

  /** What keeps its size as the map zooms. */
  #drawMarks() {
    this.pins.replaceChildren();
    // The newest goes on top, unless another is chosen.
    for (const event of this.events.toReversed().sort((a, b) => (a === this.chosen) - (b === this.chosen))) {
      const pin = svg(this.pins, "g", { class: event === this.chosen ? "pin chosen" : "pin", "data-id": event.id });
      svg(pin, "path", { d: PIN });
      svg(pin, "circle", { cy: -17, r: 3.2 });
      moveTo(pin, this.view.pixelOf(event.pin));
    }
    this.draft?.draw(this.draftLayer, this.view);
    this.#drawScale(this.part("scale"));
  }

  #drawScale(bar) {
    const most = 100 * this.view.metresPerPixel;
    const power = 10 ** Math.floor(Math.log10(most));
    const metres = [5, 2, 1].map((step) => step * power).find((length) => length <= most);
    bar.textContent = metres < 1000 ? `${NUMBERS.format(metres)} m` : `${NUMBERS.format(metres / 1000)} km`;
    bar.style.width = `${metres / this.view.metresPerPixel}px`;
  }

  /** The sentences come with the page, in its language. */
  #advise(name) {
    const advice = this.part("advice");
    advice.textContent = name ? advice.dataset[name] : "";
  }

  #choose(figure) {
    const note = this.part("note");
    this.chosen = figure;
    note.hidden = !figure?.title;
    note.querySelector("strong").textContent = figure?.title ?? "";
    note.querySelector("small").textContent = figure?.note ?? "";
    Object.assign(note.querySelector("a"), { hidden: !figure?.link, href: figure?.link ?? "" });
    this.#rested();
  }

  #offerDrawing(field) {
    const showState = () => {
      const { isOpen, isArea, corners, advice } = this.draft;
      const offered = { start: !isOpen && !isArea, undo: isOpen && corners.length > 0, finish: isOpen && isArea };
      for (const [action, isOffered] of Object.entries({ ...offered, clear: isOpen || isArea })) {
        this.element.querySelector(`[data-act="${action}"]`).hidden = !isOffered;
      }
      for (const part of document.querySelectorAll("[data-when-drawn]")) part.hidden = !isArea;
      const isJustFinished = isArea && !isOpen && this.element.classList.contains("drawing");
      if (isJustFinished) document.querySelector("[data-when-drawn]")?.scrollIntoView({ block: "nearest" });
      this.element.classList.toggle("drawing", isOpen);
      this.#advise(advice);
    };
    // The server's preview is of what the field held when the page was made.
    const dropPreview = () => (this.items = this.items.filter((item) => item.id !== "preview"));
    this.draft = new Draft(field, () => {
      dropPreview();
      showState();
      this.moved();
    });
    if (this.draft.isArea) dropPreview();
    field.addEventListener("change", () => {
      this.draft.readField();
      if (this.draft.isArea) this.act("fit");
    });
    showState();
  }

  /** A box that finds a municipality by name. Their list is fetched when it is first used. */
  #offerSearch(input) {
    const nameOf = ({ title, id }) => `${title} (${id})`;
    const fold = (text) => text.toLowerCase().replaceAll("ł", "l").normalize("NFD").replace(/\p{M}/gu, "").trim();
    let all = null;
    const list = async () => {
      const figures = await fetchMunicipalities(this.extent).catch(() => []);
      input.list.replaceChildren(...figures.map((figure) => new Option(nameOf(figure))));
      return figures;
    };
    const go = async (isSure) => {
      const figures = await (all ??= list());
      const wanted = fold(input.value);
      const named = (test) => figures.find((figure) => test(fold(nameOf(figure))));
      const guess = () => named((name) => name.startsWith(`${wanted} (`)) ?? named((name) => name.includes(wanted));
      const found = named((name) => name === wanted) ?? (isSure && wanted ? guess() : null);
      this.#advise(isSure && !found ? "notFound" : null);
      if (!found) return;
      this.view.fit(found.box);
      this.#rested();
    };
    input.addEventListener("focus", () => (all ??= list()));
    input.addEventListener("input", () => go(false));
    input.addEventListener("keydown", (event) => {
      if (event.key !== "Enter") return;
      // The map may be inside a form, which Enter would send.
      event.preventDefault();
      go(true);
    });
  }
}

const element = document.querySelector("[data-map]");
const map = new WatchMap(element);
document.addEventListener("click", ({ target }) => {
  const { act, show } = target.closest("button")?.dataset ?? {};
  if (act) map.act(act);
  if (show) map.show(show);
});
