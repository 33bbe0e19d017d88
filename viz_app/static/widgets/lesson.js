// The lesson: a bar over the other views.

import { TERMS } from "../core/glossary.js";
import {
  advanceLesson,
  awaitLessonResults,
  hasNeighbour,
  isGuessing,
  lessonSteps,
  openLessonStep,
  showsAnswer,
} from "../core/lesson.js";
import { watch } from "../core/store.js";
import { button, control, el, rebuilt } from "./dom.js";
import { setPresenting } from "./modes.js";
import { editMyLesson } from "./mylesson.js";
import { credit, LARGE, photoPanel } from "./panels.js";
import { withTerms } from "./terms.js";

const SYMBOLS = { α: TERMS.alpha, β: TERMS.beta, λ: TERMS.lambda };

/** @type {(steps: LessonStep[]) => Content} */
function stepOptions(steps) {
  const [pages, own] = [undefined, true].map((mine) =>
    steps
      .filter((step) => step.mine === mine)
      .map(({ title }, index, all) => el("option", `${index + 1} of ${all.length}: ${title}`)),
  );
  return [pages, own.length > 0 && el("optgroup", { label: "My lesson" }, own)];
}

/** @type {(app: App) => HTMLElement} */
export function lessonBar(app) {
  awaitLessonResults(app);
  const text = rebuilt(
    el("div.lesson-text", { "aria-live": "polite" }),
    (state) => [state.lesson, showsAnswer(state)],
    (index, answered) => {
      if (index === null) return null;
      const { question, answer } = lessonSteps(app)[index];
      return [el("h2.question", withTerms(question, SYMBOLS)), answered && el("p.answer", withTerms(answer, SYMBOLS))];
    },
  );
  const picker = el("select", {
    "aria-label": "Lesson step",
    onchange: () => openLessonStep(app, picker.selectedIndex),
  });
  const guess = el("input", {
    type: "checkbox",
    onchange: () => app.set({ guessFirst: guess.checked, revealed: false }),
  });
  const back = button("Back", () => advanceLesson(app, -1));
  const next = button("", () => advanceLesson(app, 1), { "data-primary": true });
  const leave = button("Stop presenting", () => setPresenting(app, false));
  const edit = button("Edit", () => editMyLesson(app, element), { "data-edit": true });
  const element = el(
    "section.lesson",
    { "aria-label": "Lesson" },
    el(
      "div.row.lesson-controls",
      picker,
      control("guess", el("label.note", guess, "Guess first")),
      el("div.row", leave, edit, back, next),
    ),
    text,
  );
  rebuilt(
    picker,
    (state) => [state.myLesson],
    () => stepOptions(lessonSteps(app)),
  );
  watch(
    (state) => [state.lesson, isGuessing(state), state.guessFirst, state.presenting, state.myLesson],
    (index, guessing, guessFirst, presenting) => {
      element.hidden = index === null;
      picker.selectedIndex = index ?? 0;
      guess.checked = guessFirst;
      leave.hidden = !presenting;
      edit.hidden = presenting || index === null || !lessonSteps(app)[index].mine;
      back.disabled = !hasNeighbour(app, -1);
      next.disabled = !guessing && !hasNeighbour(app, 1);
      next.textContent = guessing ? "Reveal" : "Next";
    },
  );
  return element;
}

/**
 * While the class guesses, it sees the bare photo and nothing that gives the answer away.
 * @type {(app: App) => Content}
 */
export function guessingStage(app) {
  const photo = photoPanel("guess", LARGE, "The photo, without attention", app.viewNamed(app.state.view).drawQuestion);
  return el("div.guess", photo, credit(app));
}

/**
 * Stands in for a step's picture until it has loaded, so that the last step's is never taken for it.
 * @type {(app: App) => Content}
 */
export function waitingStage(app) {
  const load = button("Load this step", () => openLessonStep(app, app.state.lessonPlace));
  return el("div.waiting", ({ status, error }) => !status.scene && !error && load);
}
