// The views, in the order of their tabs. The first is shown when another cannot be.

import { exploreView } from "./explore/index.js";
import { LAB_VIEWS } from "./lab/index.js";
import { lambdaView } from "./lambda/index.js";
import { modelsView } from "./models/index.js";
import { scoresView } from "./scores/index.js";
import { softHardView } from "./softhard/index.js";
import { whyView } from "./why/index.js";

/** @type {View[]} */
export const VIEWS = [exploreView, whyView, softHardView, lambdaView, modelsView, ...LAB_VIEWS, scoresView];
