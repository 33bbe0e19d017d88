// Writing a lesson on the page. Every change is stored at once, so a reload loses nothing.

import { Refusal } from "../core/errors.js";
import { canShow, exampleOf, isViewHidden, openLessonStep, stepNamed, trialId } from "../core/lesson.js";
import {
  appended,
  blankText,
  lessonDocument,
  lessonFile,
  newSteps,
  readLesson,
  setMyLesson,
  stepOnScreen,
  TEXTS,
} from "../core/mylesson.js";
import { watch } from "../core/store.js";
import { button, el, fill } from "./dom.js";
import { download } from "./download.js";
import { modal } from "./modes.js";
import { remember } from "./storage.js";

const STORAGE_KEY = "sat-my-lesson";
const FIELDS = { title: ["Title", 1], question: ["Question", 2], answer: ["Answer", 3] };

/**
 * Keeps the steps in the browser, and the same in all of its tabs.
 * @param {App} app
 */
export function keepMyLesson(app) {
  if (!app.data.examples) return;
  function read() {
    try {
      setMyLesson(app, readLesson(localStorage.getItem(STORAGE_KEY) ?? "[]", STORAGE_KEY));
    } catch {
      // A sandboxed frame has no storage. The dialog says so, once there is something to keep.
    }
  }
  read();
  addEventListener("storage", ({ key }) => key === STORAGE_KEY && read());
}

/**
 * The Save menu's items.
 * @type {(app: App, item: (label: string, action: () => unknown) => HTMLElement, within: Element) => Content}
 */
export function myLessonItems(app, item, within) {
  const count = app.state.myLesson.length;
  function add() {
    const shown = within.closest(".sat")?.querySelectorAll(".sat-view [data-control]") ?? [];
    const names = [...shown]
      .filter((each) => each.getClientRects().length)
      .map((each) => each.getAttribute("data-control") ?? "");
    // The display settings are not content, and the step holds their values.
    const controls = [...new Set(names)].filter((name) => name !== "display");
    try {
      editMyLesson(app, within, stepOnScreen(app, controls));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      app.fail(error.message);
    }
  }
  return (
    Boolean(app.data.examples) && [
      !isViewHidden(app.state) && item("Add this view to my lesson", add),
      item(count ? `My lesson (${stepCount(count)})` : "My lesson", () => editMyLesson(app, within)),
    ]
  );
}

/** @type {(count: number) => string} */
const stepCount = (count) => `${count} step${count === 1 ? "" : "s"}`;

/** @type {(app: App, step: LessonStep) => Content} */
const stepNotes = (app, step) => [
  Boolean(step.example) &&
    !exampleOf(app, step) &&
    el(
      "p.note",
      `The lesson does not hold the photo itself. Put ${step.example} in the folder of photos that you ` +
        "serve or publish with it.",
    ),
  !canShow(app, step) &&
    el("p.note", "This step needs a model or a view that this page does not have, so it is left out here."),
];

/**
 * Opens the dialog, at `added` if there is one, or else at the step that is being tried.
 * @type {(app: App, within: Element, added?: LessonStep) => void}
 */
export function editMyLesson(app, within, added) {
  const steps = () => app.state.myLesson;
  const list = el("ol");
  const message = el("p", { role: "status" });
  let unfolded = steps().find((step) => stepNamed(app, trialId(step)) === app.state.lesson)?.id;
  let typing = false;
  /** @type {[index: number, step: LessonStep][]} */
  const removed = [];

  /** @type {(content: Content, wrong?: boolean) => void} */
  const say = (content, wrong = false) => void fill(message, content).toggleAttribute("data-wrong", wrong);

  /** @param {LessonStep[]} changed */
  function change(changed) {
    setMyLesson(app, changed);
    if (remember("localStorage", STORAGE_KEY, lessonDocument(changed))) say(null);
    else say("This browser is not keeping your steps. Save the file before you leave the page.", true);
  }

  /** @type {(id: string | undefined, name: string) => void} */
  function focus(id, name) {
    const row = list.children[steps().findIndex((step) => step.id === id)];
    const target = row?.querySelector(`[name="${name}"]:enabled`) ?? row?.querySelector("button");
    if (target instanceof HTMLElement) target.focus();
    row?.scrollIntoView({ block: "nearest" });
  }

  /** @type {(id: string | undefined, name: string) => void} */
  function unfold(id, name) {
    unfolded = id;
    draw();
    focus(id, name);
  }

  /** @param {LessonStep[]} unwanted */
  function remove(unwanted) {
    for (const step of unwanted) {
      const index = steps().findIndex(({ id }) => id === step.id);
      removed.push([index, steps()[index]]);
      change(steps().toSpliced(index, 1));
    }
    undoButton.focus();
  }

  /** Puts back every step that was removed since the dialog opened. */
  function undo() {
    const restored = removed.splice(0).reduceRight((all, [index, step]) => all.toSpliced(index, 0, step), steps());
    change(appended([], restored));
  }

  /** @type {(step: LessonStep, place: number) => HTMLElement} */
  function row(step, place) {
    const { id } = step;
    const thumbnail = exampleOf(app, step)?.thumbnail;
    const title = el("span.clip", `${place + 1}. ${step.title}`);
    /** @type {(text: string, name: string, to: number) => HTMLElement} */
    function mover(text, name, to) {
      function move() {
        change(steps().toSpliced(place, 1).toSpliced(to, 0, steps()[place]));
        focus(id, name);
      }
      return button(text, move, { name, "aria-label": name, title: name, disabled: !steps()[to] });
    }
    /** @param {(typeof TEXTS)[number]} name */
    function field(name) {
      const [label, rows] = FIELDS[name];
      const area = el("textarea", { name, rows, oninput: write }, step[name]);
      function write() {
        typing = true;
        change(steps().with(place, { ...steps()[place], [name]: area.value }));
        typing = false;
        fill(title, `${place + 1}. ${steps()[place].title}`);
      }
      return el("label", el("span.note", label), area);
    }
    function tryStep() {
      dialog.close();
      openLessonStep(app, stepNamed(app, trialId(step)));
    }
    function toggle() {
      unfold(id === unfolded ? undefined : id, "");
      focus(id, "");
    }
    return el(
      "li",
      el(
        "div.row",
        el(
          "button.my-step.fold",
          { "aria-expanded": id === unfolded, onclick: toggle },
          thumbnail && el("img", { src: thumbnail, alt: "" }),
          title,
        ),
        el(
          "div.row",
          mover("↑", "Move up", place - 1),
          mover("↓", "Move down", place + 1),
          button("Try", tryStep, { disabled: !canShow(app, step) }),
          // The second click of a double-click lands on the next step's button.
          button("Remove", ({ detail }) => detail < 2 && remove([step])),
        ),
      ),
      id === unfolded && TEXTS.map(field),
      stepNotes(app, step),
    );
  }

  function save() {
    const unfinished = steps().find(blankText);
    if (!unfinished) {
      download([lessonFile(steps())], "lesson.json");
      return say(["Saved. To teach it, start the app or export a site with ", el("code", "--lesson lesson.json"), "."]);
    }
    const key = blankText(unfinished) ?? "";
    unfold(unfinished.id, key);
    say(`Step ${steps().indexOf(unfinished) + 1} has no ${key} yet.`, true);
  }

  async function open() {
    const [file] = picker.files ?? [];
    picker.value = ""; // so that the same file can be chosen again
    try {
      const found = newSteps(app, await file.text(), file.name);
      change(appended(steps(), found));
      if (!message.textContent) say(`${file.name} adds ${stepCount(found.length)} to those that were here.`);
    } catch (error) {
      say(/** @type {Error} */ (error).message, true);
    }
  }

  const picker = el("input", { type: "file", accept: ".json", hidden: true, onchange: open });
  const saveButton = button("Save the file", save, { "data-primary": true });
  const removeAll = button("Remove all", () => remove(steps()));
  const undoButton = button("", undo);
  const hint = el("p.note", "Put a view on screen, and choose Save, then “Add this view to my lesson”.");
  function draw() {
    fill(list, steps().map(row));
    saveButton.disabled = removeAll.disabled = steps().length === 0;
    hint.hidden = steps().length > 0;
    fill(undoButton, `Put back ${stepCount(removed.length)}`).hidden = removed.length === 0;
  }

  const dialog = el(
    "dialog.my-lesson",
    { "aria-label": "My lesson" },
    el(
      "div.row.spread",
      el("h2", "My lesson"),
      button("Done", () => dialog.close()),
    ),
    hint,
    list,
    message,
    el(
      "div.row",
      saveButton,
      button("Open a file", () => picker.click()),
      removeAll,
      undoButton,
      picker,
    ),
  );
  // Drawing the list again would take the caret out of the field that is being typed in.
  dialog.onclose = app.scope(() =>
    watch(
      (state) => [state.myLesson],
      () => typing || draw(),
    ),
  );
  modal(within.closest(".sat") ?? within, dialog);
  if (added) change(appended(steps(), [added]));
  if (added || unfolded) unfold(added ? steps().at(-1)?.id : unfolded, "question");
}
