// The lesson: a bar over the other views.

import { TERMS } from "../core/glossary.js";
import {
  advanceLesson,
  awaitLessonResults,
  isGuessing,
  lessonSteps,
  openLessonStep,
  showsAnswer,
} from "../core/lesson.js";
import { bound, button, control, el } from "./dom.js";
import { setPresenting } from "./modes.js";
import { credit, LARGE, photoPanel } from "./panels.js";
import { withTerms } from "./terms.js";

/** @import { App, Content, Scope } from "../core/contracts.js" */

const SYMBOLS = { α: TERMS.alpha, β: TERMS.beta, λ: TERMS.lambda };

/** @type {(app: App, scope: Scope) => HTMLElement} */
export function lessonBar(app, scope) {
  const steps = lessonSteps(app);
  awaitLessonResults(app, scope);
  const picker = el(
    "select",
    { "aria-label": "Lesson step", onchange: () => openLessonStep(app, picker.selectedIndex) },
    steps.map(({ title }, index) => el("option", `${index + 1} of ${steps.length}: ${title}`)),
  );
  const text = bound(
    scope,
    el("div.lesson-text", { "aria-live": "polite" }),
    (state) => [state.lesson, showsAnswer(state)],
    (index, answered) =>
      index !== null && [
        el("h2.question", withTerms(steps[index].question, SYMBOLS)),
        answered && el("p.answer", withTerms(steps[index].answer, SYMBOLS)),
      ],
  );
  const guess = el("input", {
    type: "checkbox",
    onchange: () => app.set({ guessFirst: guess.checked, revealed: false }),
  });
  const back = button("Back", () => advanceLesson(app, -1));
  const next = button("", () => advanceLesson(app, 1), { "data-primary": true });
  const leave = button("Stop presenting", () => setPresenting(app, false));
  const element = el(
    "section.lesson",
    { "aria-label": "Lesson" },
    el(
      "div.row.lesson-controls",
      picker,
      control("guess", el("label.note", guess, "Guess first")),
      el("div.row", leave, back, next),
    ),
    text,
  );
  scope.watch(
    (state) => [state.lesson, isGuessing(state), state.guessFirst, state.presenting],
    (index, guessing, guessFirst, presenting) => {
      element.hidden = index === null;
      picker.selectedIndex = index ?? 0;
      guess.checked = guessFirst;
      leave.hidden = !presenting;
      back.disabled = index === 0;
      next.disabled = !guessing && index === steps.length - 1;
      next.textContent = guessing ? "Reveal" : "Next";
    },
  );
  return element;
}

/**
 * While the class guesses, it sees the bare photo and nothing that gives the answer away.
 * @type {(app: App, scope: Scope) => Content}
 */
export function guessingStage(app, scope) {
  const view = app.viewNamed(app.state.view);
  const panel = { name: "guess", size: LARGE, label: "The photo, without attention" };
  return el(
    "div.guess",
    photoPanel(
      app,
      scope,
      panel,
      () => [],
      (context) => view.drawQuestion?.(context, app.state),
    ),
    credit(app, scope),
  );
}

/**
 * Stands in for a step's picture until it has loaded, so that the last step's is never taken for it.
 * @type {(app: App, scope: Scope) => Content}
 */
export function waitingStage(app, scope) {
  return bound(
    scope,
    el("div.waiting"),
    (state) => [Boolean(state.status.scene), state.error],
    (loading, error) =>
      !loading && !error && button("Load this step", () => openLessonStep(app, app.state.lessonPlace)),
  );
}
