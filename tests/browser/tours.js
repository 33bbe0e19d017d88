// Works the page from inside it, and posts what it saw to the test.

const errors = [];
addEventListener("error", (event) => errors.push(event.message));
addEventListener("unhandledrejection", (event) => errors.push(String(event.reason)));

const one = (selector) => document.querySelector(selector);
const nameOf = (element) => element.getAttribute("aria-label") ?? element.textContent;
const press = (name) => [...document.querySelectorAll("button, summary")].find((e) => nameOf(e) === name).click();

async function until(look) {
  while (!look()) {
    const trouble = errors[0] || one(".sat-error")?.textContent || one(".sat-why-static")?.textContent;
    if (trouble) throw new Error(trouble);
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  return look();
}

window.everyView = async () => {
  const seen = { views: [], slides: [], screen: { width: screen.width, height: screen.height } };
  const saved = [];
  const createObjectURL = URL.createObjectURL;
  URL.createObjectURL = (blob) => {
    saved.push(blob);
    return createObjectURL(blob);
  };
  HTMLAnchorElement.prototype.click = () => {}; // A real download would open a dialog.

  (await until(() => one('[data-step="1"]'))).click();
  seen.picture = one('canvas[data-view="main"]').toDataURL();
  one('[data-step="0"]').classList.add("sat-unknown");
  const { textDecorationLine, textDecorationStyle } = getComputedStyle(one(".sat-unknown"));
  seen.underline = `${textDecorationLine} ${textDecorationStyle}`;
  press("Details");
  press("gate β");
  seen.bubble = one(".sat-bubble").textContent;

  for (const tab of ["Explore", "Soft vs hard", "Compare λ", "Scores"]) {
    press(tab);
    const fits = document.documentElement.scrollWidth <= innerWidth;
    const picture = one(".sat-view :is(canvas[data-view], .sat-chart)");
    seen.views.push([one(".sat-view").dataset.name, fits, picture.clientWidth > 150]);
    press("Save");
    press("This view as a 16:9 slide, PNG");
    const { width, height } = await createImageBitmap(await until(() => saved.length && saved[0]));
    seen.slides.push([width, height]);
    saved.pop();
  }
  press("Lesson");
  await until(() => one(".sat-guess"));
  press("Reveal");
  seen.answer = (await until(() => one(".sat-answer"))).textContent;
  return seen;
};

window.captionAndFollow = async (photoUrl) => {
  const words = () => [...document.querySelectorAll("button[data-step]")].map((word) => word.textContent);
  const address = () => new URLSearchParams(location.hash.slice(1));
  const picker = await until(() => one("input[type=file]"));
  const photo = new File([await (await fetch(photoUrl)).blob()], "own.jpg");
  Object.defineProperty(picker, "files", { value: [photo] });
  picker.dispatchEvent(new Event("change"));
  const key = await until(() => address().get("photo"));
  const caption = words();
  const { width, height } = one('canvas[data-view="main"]');

  history.pushState(null, "", `#photo=${key}&view=follow&sentence=a+purple+teapot`);
  dispatchEvent(new Event("popstate"));
  await until(() => words().includes("teapot"));
  return { caption, isUpright: width > height, followed: words() };
};

window.report = (tour) =>
  tour
    .catch((error) => ({ failure: `${error}\n${error.stack}` }))
    .then((seen) => fetch(".", { method: "POST", body: JSON.stringify({ ...seen, errors }) }));
