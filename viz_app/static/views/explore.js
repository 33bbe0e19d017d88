// One model's own caption, word by word.

import { sharedTop } from "../core/maps.js";
import { ownTrace } from "../core/traces.js";
import { describeTrace } from "../core/wording.js";
import { choice, field } from "../widgets/controls.js";
import { bound, el } from "../widgets/dom.js";
import { singleModelSlide, singleModelView } from "../widgets/single.js";

/** @import { App, Scope, View } from "../core/contracts.js" */

/** @type {View} */
export const exploreView = {
  name: "explore",
  label: "Explore",
  traceAt: ownTrace,
  saved: (state) => ({ rows: [ownTrace(state)], top: sharedTop(state.scene.own) }),
  slide: (state) => singleModelSlide(state, ownTrace(state), state.scene.own),
  build(app, scope) {
    const about = bound(scope, el("span.note"), (state) => [ownTrace(state)], describeTrace);
    const below = el("div.row.small.spread", about, app.state.source && beamControl(app, scope));
    return singleModelView(app, scope, { traceAt: ownTrace, peers: (state) => state.scene.own, below });
  },
};

/** @type {(app: App, scope: Scope) => HTMLElement} */
function beamControl(app, scope) {
  const widths = [1, 2, 3, 5, 10].map((value) => ({
    value,
    label: String(value),
    title: value === 1 ? "Greedy search" : null,
  }));
  return field(
    "Beam",
    choice(scope, "Beam width", widths, (state) => ownTrace(state).decoding.beam, app.setBeam),
  );
}
