// The address holds the screen, and with it the lesson's step and the page's mode.

import { openLessonStep, stepName, stepNamed } from "./lesson.js";
import { asScreen, lookScreen, lookState } from "./screen.js";

/** @import { Screen } from "./screen.js" */

/** @type {(app: App) => Screen} */
export function linkScreen(app) {
  const { lesson, lessonLoaded, revealed, presenting, embedded } = app.state;
  return asScreen({
    lesson: lesson === null ? null : stepName(app, lesson),
    revealed: (lesson !== null && revealed) || null,
    present: presenting || null,
    embed: embedded || null,
    ...(lesson === null || lessonLoaded ? app.screen() : lookScreen(app.state)),
  });
}

/** @type {(app: App, link: Screen) => Promise<boolean>} */
export function followLink(app, link) {
  // Playback stops, or it would change the address of a link that fails.
  app.set({ presenting: link.present === "true", embedded: link.embed === "true", playing: false });
  const lesson = stepNamed(app, link.lesson);
  if (lesson < 0) return app.showScreen(link, (state) => ({ ...lookState(link, state), lesson: null }));
  const opening = openLessonStep(app, lesson, "view" in link ? link : undefined);
  app.set({ ...lookState(link, app.state), revealed: link.revealed === "true" });
  return opening;
}

/**
 * Back returns to the last photo, view or step, and passes over smaller changes.
 * @type {(link: Screen) => string}
 */
export const placeOf = ({ lesson, example, photo, view }) => lesson ?? JSON.stringify([example, photo, view]);
