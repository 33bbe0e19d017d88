/** @import { Scene } from "../../../core/types.js" */

export const CAMERA_STATE = {
  kept: {
    /** The word whose map is kept. Without one, it is the caption's first noun. */
    noun: "",
    /** Which of them, from 1, where the caption has the word more than once. */
    nth: 1,
    camera: /** @type {"off" | "starting" | "live" | "giving way"} */ ("off"),
    /** The last frame that was captioned, as a scene with one trace. */
    frame: /** @type {Scene | null} */ (null),
  },
  perPhoto: {},
};
