// The Lab's views, in groups, and in the order of their tabs.

import { ownTrace } from "../../core/traces.js";
import { subjectStep } from "../../core/words.js";
import { cameraView } from "./camera/index.js";
import { captionsView } from "./captions/index.js";
import { stepView } from "./diagram/index.js";
import { followView } from "./follow/index.js";
import { learningView } from "./learning/index.js";
import { LAB_STATE } from "./state.js";
import { steerView } from "./steer/index.js";
import { transformerView } from "./transformer/index.js";
import { whatIfView } from "./whatif/index.js";

/** @type {Record<string, View[]>} */
const GROUPS = {
  "Look inside": [stepView, whatIfView, captionsView],
  "Try it": [followView, steerView, cameraView],
  "Go further": [learningView, transformerView],
};

/**
 * A view opens on the first noun unless it says otherwise, since at "a" there is little to see.
 * @type {View["entering"]}
 */
const entering = (state) => ({ step: subjectStep(ownTrace(state)) });

/** @type {View[]} */
export const LAB_VIEWS = Object.entries(GROUPS).flatMap(([group, views]) =>
  views.map((view) => ({ entering, ...view, state: LAB_STATE, inLab: true, group })),
);
