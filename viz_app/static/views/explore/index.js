// One model's own caption, word by word.

import { TERMS } from "../../core/glossary.js";
import { sharedTop } from "../../core/maps.js";
import { ownTrace } from "../../core/traces.js";
import { describeTrace } from "../../core/wording.js";
import { choice, field } from "../../widgets/controls.js";
import { bound, control, el } from "../../widgets/dom.js";
import { singleModelSlide, singleModelView } from "../../widgets/single.js";
import { explained } from "../../widgets/terms.js";

/** @import { App, Scope, View } from "../../core/contracts.js" */
/** @import { Trace } from "../../core/types.js" */

/** @type {(trace: Trace) => string[]} */
const gates = (trace) => trace.beta.map((beta) => beta.toFixed(2));

/** @type {View} */
export const exploreView = {
  name: "explore",
  label: "Explore",
  traceAt: ownTrace,
  terms: [
    TERMS.alpha,
    TERMS.uniform,
    TERMS.half,
    TERMS.beta,
    TERMS.probability,
    TERMS.entropy,
    TERMS.kinds,
    TERMS.lambda,
    TERMS.scale,
    TERMS.beam,
  ],
  saved: (state) => ({ rows: [ownTrace(state)], top: sharedTop(state.scene.own) }),
  slide: (state) => ({
    ...singleModelSlide(state, ownTrace(state), state.scene.own, gates(ownTrace(state))),
    note: "Under each word is β, the gate: how much of what the model saw it lets through.",
  }),
  build(app, scope) {
    return singleModelView(app, scope, {
      traceAt: ownTrace,
      peers: (state) => state.scene.own,
      decorate(element, trace, step) {
        element.dataset.under = gates(trace)[step];
      },
      underWords: el(
        "p.note.under-words",
        "Under each word: ",
        explained(TERMS.beta),
        control(
          "about",
          bound(
            scope,
            el("span"),
            (state) => [ownTrace(state), state.scene.lineup],
            (trace, lineup) => ` · ${describeTrace(trace, lineup)}`,
          ),
        ),
      ),
      more: app.canAsk("scene") && beamControl(app, scope),
    });
  },
};

/** @type {(app: App, scope: Scope) => HTMLElement} */
function beamControl(app, scope) {
  const widths = [1, 2, 3, 5, 10].map((value) => ({ value, label: String(value) }));
  return field(
    explained(TERMS.beam, "Beam"),
    choice(scope, "Beam width", widths, (state) => ownTrace(state).decoding.beam, app.setBeam),
  );
}
