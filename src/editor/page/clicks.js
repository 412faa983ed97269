// Keeps the page still during a click. A browser drops a click whose element is replaced or moved while it is pressed.

/** Makes a function that calls `render` at once, or else when the click in progress has ended. @param {() => void} render */
export function betweenClicks(render) {
  let isPressed = false;
  const isIn = (/** @type {Event} */ { target }, /** @type {string} */ selector) => target instanceof Element && target.closest(selector) !== null;
  const release = () => {
    if (!isPressed) return;
    isPressed = false;
    render();
  };
  addEventListener("pointerdown", (event) => (isPressed = event.button === 0 && isIn(event, "button, summary, .tick, [role=option]")));
  // A tick reports its change after its click, and must not be set back before that.
  addEventListener("click", (event) => isIn(event, ".tick") || release());
  addEventListener("change", (event) => isIn(event, ".tick") && release());
  // A press can end without a click. If there is one, it comes before the timer.
  for (const type of ["pointerup", "pointercancel", "blur"]) addEventListener(type, () => setTimeout(release));
  return () => {
    if (!isPressed) render();
  };
}
