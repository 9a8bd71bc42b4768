// The mouse, fingers and keyboard, turned into moves of a map.

/** A press that strays less than this is a tap. */
const TAP_PIXELS = 6;
const KEY_PIXELS = 60;

function followPointers(map) {
  const { surface, view } = map;
  const pointers = new Map();
  let press = null;
  const pixelOf = ({ clientX, clientY }) => {
    const { left, top } = surface.getBoundingClientRect();
    return [clientX - left, clientY - top];
  };

  surface.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    const pixel = pixelOf(event);
    surface.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pixel);
    const corner = map.draft?.cornerNear(pixel, view) ?? -1;
    press = pointers.size === 1 ? { pixel, corner, target: event.target, isTap: true } : { corner: -1, isTap: false };
  });

  surface.addEventListener("pointermove", (event) => {
    const before = pointers.get(event.pointerId);
    const pixel = pixelOf(event);
    if (!before || (press.isTap && distance(pixel, press.pixel) < TAP_PIXELS)) return;
    press.isTap = false;
    pointers.set(event.pointerId, pixel);
    if (press.corner >= 0) return map.draft.move(press.corner, view.placeAt(pixel));
    view.pan((pixel[0] - before[0]) / pointers.size, (pixel[1] - before[1]) / pointers.size);
    const other = [...pointers.values()].find((each) => each !== pixel);
    if (other) {
      const spread = Math.max(distance(pixel, other), 1) / Math.max(distance(before, other), 1);
      view.zoomBy(Math.log2(spread), middleOf([...pixel, ...other]));
    }
    map.moved();
  });

  surface.addEventListener("pointerup", (event) => {
    if (pointers.delete(event.pointerId) && press.isTap) map.tapped(press);
  });
  surface.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));

  const zoomAt = (event, levels) => {
    event.preventDefault();
    view.zoomBy(levels, pixelOf(event));
    map.moved();
  };
  surface.addEventListener("dblclick", (event) => {
    if (map.draft?.isOpen) map.draft.finish();
    else if (!(press?.corner >= 0)) zoomAt(event, 1);
  });
  // Until the map has been clicked, the wheel scrolls the page. A pinch on a touchpad arrives with Ctrl.
  const onWheel = (event) => {
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY : event.deltaY * 30;
    if (event.ctrlKey || map.element.matches(":focus-within")) zoomAt(event, clamp(-pixels / 150, -1, 1));
  };
  surface.addEventListener("wheel", onWheel, { passive: false });
}

function followKeys(map) {
  const { surface, view } = map;
  const actions = {
    ArrowLeft: () => view.pan(KEY_PIXELS, 0),
    ArrowRight: () => view.pan(-KEY_PIXELS, 0),
    ArrowUp: () => view.pan(0, KEY_PIXELS),
    ArrowDown: () => view.pan(0, -KEY_PIXELS),
    "+": () => view.zoomBy(1),
    "=": () => view.zoomBy(1),
    "-": () => view.zoomBy(-1),
    Enter: () => map.draft?.isOpen && map.draft.add(view.centre),
    Backspace: () => map.draft?.isOpen && map.draft.undo(),
    Escape: () => map.draft?.isOpen && map.draft.finish(),
  };
  surface.addEventListener("keydown", (event) => {
    if (!actions[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    actions[event.key]();
    map.moved();
  });
}
