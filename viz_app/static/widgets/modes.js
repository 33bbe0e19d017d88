// Presenter mode, embed mode, and how much height there is for pictures.

import { lessonSteps } from "../core/lesson.js";
import { onEnd, track } from "../core/store.js";
import { el, listen } from "./dom.js";

// Outside the lesson there is no step to say what is needed, and these go.
const NOT_FOR_A_PROJECTOR = ["display", "filmstrip", "figures", "about"];
// A step makes one point, so on any screen it shows these only if it lists them.
const ASIDES = ["filmstrip", "figures", "about", "tables"];
const BROWSER_BARS = 130; // about what a browser's own bars take of the screen

/** @type {(app: App, presenting: boolean) => void} */
export function setPresenting(app, presenting) {
  app.set({ presenting });
  // An iPhone has no full screen, and a frame may be denied it. The large text is of use even so.
  if (presenting) document.documentElement.requestFullscreen?.().catch(() => {});
  else if (document.fullscreenElement) document.exitFullscreen();
}

/**
 * Returns the style that hides what a presenter or a lesson step does not need.
 * @type {(app: App, root: HTMLElement) => HTMLElement}
 */
export function keepModes(app, root) {
  const style = el("style");
  if (app.component) return style;
  /** @param {string[]} names */
  const controls = (names) => names.map((name) => `[data-control="${CSS.escape(name)}"]`).join(",");
  track(({ presenting, embedded, lesson }) => {
    root.classList.toggle("sat-presenting", presenting);
    root.classList.toggle("sat-embedded", embedded);
    root.classList.toggle("sat-teaching", lesson !== null);
    const listed = lesson === null ? [] : (lessonSteps(app)[lesson]?.controls ?? []);
    root.dataset.listed = listed.join(" ");
    const hidden =
      lesson === null
        ? presenting && `:is(${controls(NOT_FOR_A_PROJECTOR)})`
        : `:is(${presenting ? "[data-control]" : controls(ASIDES)}):not(:is(${controls(listed)}))`;
    style.textContent = hidden ? `.sat:not(.sat-component) ${hidden} { display: none !important; }` : "";
  });
  listen(document, "keydown", ({ key, defaultPrevented }) => {
    const closesSomething = defaultPrevented || root.querySelector("dialog[open]");
    if (key === "Escape" && app.state.presenting && !closesSomething) setPresenting(app, false);
  });
  // In full screen the browser keeps Escape for itself, so the page hears of it only this way.
  listen(document, "fullscreenchange", () => {
    if (app.state.presenting && !document.fullscreenElement)
      root.dispatchEvent(new KeyboardEvent("keydown", { key: "Escape", bubbles: true, cancelable: true }));
  });
  return style;
}

/**
 * Tells the style how much of the window is taken by what stands above the view.
 * @type {(root: HTMLElement, above: HTMLElement) => void}
 */
export function measureRoom(root, above) {
  // The change waits for the next frame, because it resizes what is being observed.
  const measure = () => {
    root.style.setProperty("--above", `${above.offsetHeight}px`);
    // A frame may grow to fit its content, and then its own height says nothing of what can be seen.
    const framed = window.parent !== window && !document.fullscreenElement;
    root.style.setProperty("--window", framed ? `min(100vh, ${screen.height - BROWSER_BARS}px)` : "100vh");
  };
  const observer = new ResizeObserver(() => requestAnimationFrame(measure));
  observer.observe(above);
  onEnd(() => observer.disconnect());
  measure();
}

/**
 * Keeps a fixed element at the foot of what can be seen. In a frame that is taller than the screen, the frame's own
 * foot is out of sight.
 * @param {HTMLElement} element
 */
export function bringIntoSight(element) {
  if (window.parent === window) return;
  const observer = new IntersectionObserver(([{ intersectionRect, isIntersecting }]) => {
    observer.disconnect();
    if (isIntersecting)
      element.style.setProperty("--unseen", `${Math.max(0, innerHeight - intersectionRect.bottom)}px`);
  });
  const probe = document.querySelector(".sat-probe");
  if (probe) observer.observe(probe);
}

/**
 * Shows a dialog, and removes it once it has closed.
 * @type {(parent: Element, dialog: HTMLDialogElement) => void}
 */
export function modal(parent, dialog) {
  dialog.addEventListener("close", () => dialog.remove());
  parent.append(dialog);
  dialog.showModal();
  bringIntoSight(dialog);
}
