// The back end of a page that is only a file.

import { Refusal } from "../core/errors.js";

const refuse = () => Promise.reject(new Refusal("This page has no live model."));

/** @type {Backend} */
export const NO_BACKEND = { can: () => false, ask: refuse, upload: refuse, models: [], limits: { maxWords: 0 } };
