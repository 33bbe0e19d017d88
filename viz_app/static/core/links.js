// The address holds the screen, and with it the lesson's step and the page's mode.

import { lessonSteps, openLessonStep, stepNamed } from "./lesson.js";
import { asScreen, lookScreen, lookState } from "./screen.js";

/** @import { App } from "./contracts.js" */
/** @import { State } from "./state.js" */
/** @import { Screen } from "./types.js" */

/** @type {(app: App) => Screen} */
export function linkScreen(app) {
  const { lesson, lessonLoaded, revealed, presenting, embedded } = app.state;
  return asScreen({
    lesson: lesson === null ? null : (lessonSteps(app)[lesson].id ?? lesson + 1),
    revealed: (lesson !== null && revealed) || null,
    present: presenting || null,
    embed: embedded || null,
    ...(lesson === null || lessonLoaded ? app.screen() : lookScreen(app.state)),
  });
}

/** @type {(link: Screen) => Partial<State>} */
export const modesOf = (link) => ({ presenting: link.present === "true", embedded: link.embed === "true" });

/** @type {(app: App, link: Screen) => Promise<boolean>} */
export function followLink(app, link) {
  app.set({ linkPending: true });
  const lesson = stepNamed(app, link.lesson);
  if (lesson < 0)
    return app.showScreen(link, (state) => ({ ...lookState(link, state), ...modesOf(link), lesson: null }));
  const opening = openLessonStep(app, lesson, "view" in link ? link : undefined);
  app.set({ ...lookState(link, app.state), ...modesOf(link), revealed: link.revealed === "true" });
  return opening;
}

/**
 * Back returns to the last photo, view or step, and passes over smaller changes.
 * @type {(link: Screen) => string}
 */
export const placeOf = ({ lesson, example, photo, view }) => lesson ?? JSON.stringify([example, photo, view]);
