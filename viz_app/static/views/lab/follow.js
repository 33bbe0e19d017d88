// Make the model say any sentence, true or false.

import { sharedTop } from "../../core/maps.js";
import { sum } from "../../core/numbers.js";
import { traceOf } from "../../core/traces.js";
import { percent } from "../../core/wording.js";
import { bound, el } from "../../widgets/dom.js";
import { singleModelSlide, singleModelView } from "../../widgets/single.js";

/** @import { View } from "../../core/contracts.js" */
/** @import { State } from "../../core/state.js" */
/** @import { Trace } from "../../core/types.js" */

/** @type {(state: State) => Trace[]} */
const followedTraces = (state) => state.followed ?? state.scene.own;
/** @type {(state: State) => Trace} */
const followedTrace = (state) => traceOf(followedTraces(state), state.model);

/** @type {View} */
export const followView = {
  name: "follow",
  label: "Follow a sentence",
  inLab: true,
  needs: ["follow"],
  traceAt: followedTrace,
  saved: (state) => ({
    rows: [followedTrace(state)],
    top: sharedTop(followedTraces(state)),
    own: followedTraces(state),
  }),
  slide: (state) => singleModelSlide(state, followedTrace(state), followedTraces(state)),
  build(app, scope) {
    const input = el("input", {
      type: "text",
      "aria-label": "Sentence",
      dir: "auto",
      autocomplete: "off",
      placeholder: `Any caption, true or false (up to ${app.backend.limits.maxWords} words)`,
    });
    scope.watch(
      (state) => [state.followed],
      (followed) => (input.value = followed?.[0].decoding.sentence ?? ""),
    );
    const above = el(
      "form.sentence",
      {
        onsubmit(event) {
          event.preventDefault();
          app.follow(input.value, { playing: false });
        },
      },
      input,
      el("button.button", { "data-primary": true }, "Follow"),
    );
    const below = bound(
      scope,
      el("p.note"),
      (state) => [followedTrace(state)],
      (trace) => [
        trace.decoding.sentence === null ? "This is the model’s own caption. " : "",
        `Under each word is its probability. Their geometric mean is ${percent(Math.exp(sum(trace.log_prob) / trace.words.length))}.`,
        trace.unknown.includes(true) && " Words marked “unknown” are outside the vocabulary: the model sees <unk>.",
      ],
    );
    /** @type {import("../../widgets/player.js").Decorate} */
    const decorate = (element, trace, step) => {
      element.dataset.under = trace.unknown[step] ? "unknown" : percent(Math.exp(trace.log_prob[step]));
    };
    return singleModelView(app, scope, { traceAt: followedTrace, peers: followedTraces, above, below, decorate });
  },
};
