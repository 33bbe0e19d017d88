// The Lab's views, in groups, and in the order of their tabs.

import { followView } from "./follow.js";
import { cameraView } from "./further/camera.js";
import { captionsView } from "./further/captions.js";
import { learningView } from "./further/learning.js";
import { transformerView } from "./further/transformer.js";
import { steerView } from "./steer.js";
import { stepView } from "./step.js";
import { whatIfView } from "./whatif.js";

/** @import { View } from "../../core/contracts.js" */

/** @type {Record<string, View[]>} */
const GROUPS = {
  "Look inside": [stepView, whatIfView, captionsView],
  "Try it": [followView, steerView, cameraView],
  "Go further": [learningView, transformerView],
};

/** @type {View[]} */
export const LAB_VIEWS = Object.entries(GROUPS).flatMap(([group, views]) => views.map((view) => ({ ...view, group })));
