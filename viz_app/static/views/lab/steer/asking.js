// The questions that a painted region leads to, and the choices that must follow the caption.

import { range } from "../../../core/numbers.js";
import { gridSide, ownTrace } from "../../../core/traces.js";
import { sameWord } from "../../../core/words.js";
import { firstSteered } from "./results.js";

/** @import { App, Scope } from "../../../core/contracts.js" */
/** @import { State } from "../../../core/state.js" */

/** @type {(app: App, state: State) => boolean} */
export const hides = (app, state) => state.hiding && app.backend.can("hide");

/**
 * Why there is nothing to ask, if there is not.
 * @type {(state: State) => string | false}
 */
export const obstacle = (state) =>
  state.painted.length === 0
    ? "Paint a region on the first photo."
    : !state.only && state.painted.length === gridSide(state) ** 2 && "Leave at least one cell unpainted.";

/** @type {(app: App, scope: Scope) => void} */
export function keepResults(app, scope) {
  /** @type {(more: object) => object | false} */
  function withRegion(more) {
    const { painted, only, controlSeed } = app.state;
    const cells = range(gridSide(app.state) ** 2).map((cell) => painted.includes(cell));
    return !obstacle(app.state) && { painted: cells, only, seed: controlSeed, ...more };
  }
  /** @type {(part: string) => object | false} */
  function hiding(part) {
    const { model, decoding } = ownTrace(app.state);
    return withRegion({ model: model.name, beam: decoding.beam, part });
  }
  app.keepAnswered(
    scope,
    "steer",
    "Steering",
    (state) => [ownTrace(state), firstSteered(state), state.painted, state.only, state.controlSeed],
    (trace, step) => withRegion({ trace, step }),
  );
  // Each hidden region needs a pass of the encoder, so the painted one is shown before its control is asked for.
  app.keepAnswered(
    scope,
    "hide",
    "Hiding the region",
    (state) => [hides(app, state), ownTrace(state), state.painted, state.only],
    (wanted) => wanted && hiding("after"),
    { take: (answer) => answer.after },
  );
  app.keepAnswered(
    scope,
    "hideControl",
    "Hiding a random region",
    (state) => [state.hide, state.controlSeed],
    (hidden) => hidden && hiding("control"),
    { question: "hide", take: (answer) => answer.control },
  );
}

/**
 * Another word of Before takes the results along, whatever was picked in them, and another model's caption is
 * steered from the same word. A link sets all of these at once, and is left as it is.
 * @type {(app: App, scope: Scope) => void}
 */
export function followBefore(app, scope) {
  let last = app.state;
  scope.watch(
    (state) => [state.openings, state.picked, state.step, state.steerFrom, ownTrace(state)],
    () => {
      const [before, now] = [last, app.state];
      last = now;
      if (before === now || before.openings !== now.openings || before.picked !== now.picked) return;
      const moves = now.steerFrom > 1 && ownTrace(before) !== ownTrace(now);
      const steerFrom = moves ? sameWord(ownTrace(before), firstSteered(before), ownTrace(now)) + 1 : now.steerFrom;
      app.set({ picked: [], steerFrom });
    },
  );
}
