// Paint where the model may look, and let it write the rest of the caption again.

import { sharedTop } from "../../core/maps.js";
import { range } from "../../core/numbers.js";
import { REGIONS, regionCells } from "../../core/regions.js";
import { cellsSetting, flagSetting, wholeSetting } from "../../core/settings.js";
import { gridSide, ownTrace, pinnedStep, shownStep } from "../../core/traces.js";
import { describeStep } from "../../core/wording.js";
import { paintStep } from "../../draw/attention.js";
import { markRegion } from "../../draw/marks.js";
import { modelControls, setting } from "../../widgets/controls.js";
import { button, card, control, el, fill } from "../../widgets/dom.js";
import { cellAt, MEDIUM, photoPanel } from "../../widgets/panels.js";
import { caption } from "../../widgets/player.js";
import { legend } from "../../widgets/readouts.js";

/** @import { App, Content, Scope, View } from "../../core/contracts.js" */
/** @import { State } from "../../core/state.js" */
/** @import { Trace } from "../../core/types.js" */

/** @type {View} */
export const steerView = {
  name: "steer",
  label: "Steer",
  inLab: true,
  still: true,
  entering: () => ({ step: 0 }),
  settings: {
    region: cellsSetting("painted"),
    only: flagSetting("only"),
    control: wholeSetting("controlSeed", 0, 2 ** 32 - 1),
  },
  drawQuestion: (context, state) => markRegion(context, state.painted, gridSide(state)),
  needs: ["steer"],
  traceAt: ownTrace,
  saved: (state) => ({
    rows: [state.steer?.after ?? ownTrace(state)],
    top: sharedTop([ownTrace(state)]),
    own: [state.steer?.after ?? ownTrace(state)],
  }),
  slide: () => null,
  build(app, scope) {
    const side = gridSide(app.state);
    app.keepAnswered(
      scope,
      "steer",
      "Steering",
      (state) => [ownTrace(state), pinnedStep(state, ownTrace(state)), state.painted, state.only, state.controlSeed],
      (trace, step, painted, only, seed) =>
        painted.length > 0 && {
          trace,
          step,
          only,
          seed,
          painted: range(side * side).map((cell) => painted.includes(cell)),
        },
    );
    /** @type {(state: State) => number} */
    const top = (state) => sharedTop([ownTrace(state)]);
    /** @type {(state: State) => [Trace, number, number[], number | null]} */
    const select = (state) => [
      ownTrace(state),
      shownStep(state, ownTrace(state)),
      state.draft ?? state.painted,
      state.preview,
    ];
    const canvas = photoPanel(
      app,
      scope,
      { name: "main", size: MEDIUM, label: "Paint a region here" },
      select,
      (context, trace, step, painted, preview) => {
        // The photo stays bare until a stroke is finished, so that there is something to paint on.
        if (preview !== null || (painted.length > 0 && !app.state.draft))
          paintStep(context, trace, step, top(app.state), app.state);
        markRegion(context, painted, side);
      },
    );
    return [
      el(
        "div.row.spread",
        el(
          "div.row",
          setting(app, scope, "Steering", "only", [
            [true, "Look only here"],
            [false, "Never look here"],
          ]),
          el(
            "div.row.small",
            Object.keys(REGIONS).map((name) => button(name, () => app.set({ painted: regionCells(name, side) }))),
            button("Clear", () => app.set({ painted: [] })),
          ),
        ),
        modelControls(app, scope),
      ),
      el(
        "div.columns",
        card(
          ["Before", el("span.note", "paint here")],
          paintable(app, canvas, side),
          caption(app, scope, ownTrace),
          el("p.note", "Click the word to start from."),
        ),
        steeredCard(app, scope, "after", "After", top),
        steeredCard(
          app,
          scope,
          "control",
          [
            "Control",
            el("span.note", "a random region, as large"),
            button("Another", () => app.set({ controlSeed: app.state.controlSeed + 1 })),
          ],
          top,
        ),
      ),
      el(
        "div.row.spread",
        legend(scope, top),
        el(
          "p.note",
          "Steering does not blind the model: the whole photo also enters through the initial state, and each cell’s features see beyond it.",
        ),
      ),
    ];
  },
};

/** @type {(app: App, canvas: HTMLCanvasElement, side: number) => HTMLElement} */
function paintable(app, canvas, side) {
  let last = { clientX: 0, clientY: 0 };
  /** @type {(event: PointerEvent) => void} */
  const brush = (event) => {
    // A quick stroke reports few points, so the line between them is filled in.
    const cells = range(2 * side + 1).map((part) =>
      cellAt(
        canvas,
        {
          clientX: last.clientX + ((event.clientX - last.clientX) * part) / (2 * side),
          clientY: last.clientY + ((event.clientY - last.clientY) * part) / (2 * side),
        },
        side,
      ),
    );
    /** @type {(a: number, b: number) => boolean} */
    const near = (a, b) =>
      Math.abs((a % side) - (b % side)) + Math.abs(Math.floor(a / side) - Math.floor(b / side)) <= 1;
    const before = app.state.draft ?? app.state.painted;
    last = event;
    app.set({
      draft: range(side * side).filter((cell) => before.includes(cell) || cells.some((centre) => near(cell, centre))),
    });
  };
  canvas.classList.add("sat-paintable");
  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    last = event;
    brush(event);
  });
  canvas.addEventListener("pointermove", (event) => app.state.draft && brush(event));
  canvas.addEventListener(
    "lostpointercapture",
    () => app.state.draft && app.set({ painted: app.state.draft, draft: null }),
  );
  return canvas;
}

/** @type {(app: App, scope: Scope, name: "after" | "control", title: Content, top: (state: State) => number) => HTMLElement} */
function steeredCard(app, scope, name, title, top) {
  const body = el("div.result");
  let inner = app.scope();
  scope.onEnd(() => inner.end());
  scope.watch(
    (state) => [state.steer?.[name], state.painted.length > 0],
    (trace, painted) => {
      inner.end();
      inner = app.scope();
      if (!trace) {
        return fill(
          body,
          photoPanel(app, inner, { name: `no-${name}`, size: MEDIUM, label: "No result yet" }),
          !painted && el("p.note", "Paint a region on the first photo."),
        );
      }
      const side = trace.alpha[0].length;
      const allowed = trace.decoding.steering.at(-1)?.cells ?? range(side * side);
      const region = range(side * side).filter((cell) => allowed.includes(cell) === app.state.only);
      const before = ownTrace(app.state).words;
      const canvas = photoPanel(
        app,
        inner,
        { name, size: MEDIUM },
        (state) => [shownStep(state, trace)],
        (context, step) => {
          paintStep(context, trace, step, top(app.state), app.state);
          markRegion(context, region, side);
          context.canvas.setAttribute("aria-label", describeStep(trace, step));
        },
      );
      fill(
        body,
        canvas,
        caption(app, inner, () => trace, {
          main: false,
          choose: (step) => app.set({ preview: step }), // Pinning would move where the steering starts.
          decorate: (element, { words }, step) =>
            element.classList.toggle("sat-changed", !before.includes(words[step])),
        }),
      );
    },
  );
  const element = card(title, body);
  element.dataset.result = name;
  return element;
}
