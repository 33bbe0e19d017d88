// The word that an experiment opens on.

import { ownTrace } from "../../core/traces.js";
import { subjectStep } from "../../core/words.js";

/** @import { State } from "../../core/state.js" */

/** @type {(state: State) => Partial<State>} */
export const openingOnSubject = (state) => ({ step: subjectStep(ownTrace(state)) });
