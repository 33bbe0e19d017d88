// The Lab's views, in the order of their tabs.

import { followView } from "./follow.js";
import { steerView } from "./steer.js";
import { stepView } from "./step.js";
import { whatIfView } from "./whatif.js";

/** @import { View } from "../../core/contracts.js" */

/** @type {View[]} */
export const LAB_VIEWS = [followView, steerView, stepView, whatIfView];
