// The lesson: a bar over the other views.

import { advanceLesson, isGuessing, isVeiled, lessonSteps } from "../core/lesson.js";
import { bound, button, el } from "./dom.js";
import { credit, LARGE, photoPanel } from "./panels.js";

/** @import { App, Scope } from "../core/contracts.js" */

/** @type {(app: App, scope: Scope) => HTMLElement} */
export function lessonBar(app, scope) {
  const steps = lessonSteps(app);
  const text = bound(
    scope,
    el("div.lesson-text", { "aria-live": "polite" }),
    (state) => [state.lesson, isVeiled(state)],
    (index, veiled) =>
      index !== null && [
        el("h2", el("span.note", `${index + 1} of ${steps.length}`), steps[index].title),
        veiled ? el("p.question", steps[index].question) : el("p", steps[index].answer),
      ],
  );
  const guess = el("input", {
    type: "checkbox",
    onchange: () => app.set({ guessFirst: guess.checked, revealed: false }),
  });
  const back = button("Back", () => advanceLesson(app, -1));
  const next = button("", () => advanceLesson(app, 1), { "data-primary": true });
  const element = el(
    "section.lesson",
    { "aria-label": "Lesson" },
    text,
    el("div.lesson-controls", el("div.row", back, next), el("label.note", guess, " Guess first")),
  );
  scope.watch(
    (state) => [state.lesson, isGuessing(state), state.guessFirst],
    (index, veiled, guessFirst) => {
      element.hidden = index === null;
      guess.checked = guessFirst;
      back.disabled = index === 0;
      next.disabled = !veiled && index === steps.length - 1;
      next.textContent = veiled ? "Reveal" : "Next";
    },
  );
  return element;
}

/**
 * While the class guesses, it sees the bare photo and nothing that gives the answer away.
 * @type {(app: App, scope: Scope) => HTMLElement}
 */
export function guessingStage(app, scope) {
  const view = app.viewNamed(app.state.view);
  return el(
    "div.guess",
    photoPanel(
      app,
      scope,
      { name: "guess", size: LARGE, label: "The photo, without attention" },
      () => [],
      (context) => view.drawQuestion?.(context, app.state),
    ),
    credit(app, scope),
  );
}
