// The lesson: a bar over the other views. Each step puts the app in the state that it talks about.

// A static site has no live model, so it leaves out the steps that need one.
const lessonSteps = (app) => (app.data.lesson ?? []).filter((step) => app.live || !VIEWS[step.view].inLab);

async function openLessonStep(app, lesson) {
  const { example, view, model, word = 1, sentence, region, only = true, samples = INITIAL_STATE.samples } = lessonSteps(app)[lesson];
  const { smooth, colours, opacity, scale } = INITIAL_STATE;
  const place = { step: word - 1, playing: false };
  const patch = { lesson, view, model, lastSoft: app.data.defaultModel, only, samples, smooth, colours, opacity, scale, revealed: false, ...place };
  app.useStoredBeam();
  if (!(await app.showExample(example, patch))) return;
  if (region) app.set({ painted: regionCells(region, gridSide(app.state)) });
  if (sentence) app.follow(sentence, place);
}

// What a presenter's clicker does: reveal, then go on.
function advanceLesson(app, direction) {
  const next = app.state.lesson + direction;
  if (direction > 0 && isVeiled(app.state)) app.set({ revealed: true });
  else if (next >= 0 && next < lessonSteps(app).length) openLessonStep(app, next);
}

function lessonBar(app, scope) {
  const steps = lessonSteps(app);
  const text = bound(scope, el("div.lesson-text", { "aria-live": "polite" }), (state) => [state.lesson, isVeiled(state)], (index, veiled) =>
    index !== null && [
      el("h2", el("span.note", `${index + 1} of ${steps.length}`), steps[index].title),
      veiled ? el("p.question", steps[index].question) : el("p", steps[index].answer),
    ]);
  const guess = el("input", { type: "checkbox", onchange: () => app.set({ guessFirst: guess.checked, revealed: false }) });
  const back = button("Back", () => advanceLesson(app, -1));
  const next = button("", () => advanceLesson(app, 1), { "data-primary": true });
  const element = el("section.lesson", { "aria-label": "Lesson" }, text,
    el("div.lesson-controls", el("div.row", back, next), el("label.note", guess, " Guess first")));
  scope.watch((state) => [state.lesson, isVeiled(state), state.guessFirst], (index, veiled, guessFirst) => {
    element.hidden = index === null;
    guess.checked = guessFirst;
    back.disabled = index === 0;
    next.disabled = !veiled && index === steps.length - 1;
    next.textContent = veiled ? "Reveal" : "Next";
  });
  return element;
}

// While the class guesses, it sees the bare photo and nothing that gives the answer away.
function guessingStage(app, scope) {
  return el("div.guess", photoPanel(app, scope, { name: "guess", size: LARGE, label: "The photo, without attention" }, (state) => [state.painted],
    (context, painted) => markRegion(context, painted, gridSide(app.state))), credit(app, scope));
}
