// Captions a photo on the live site from inside the page, follows a sentence on it, and posts what it saw to the test.

const errors = [];
addEventListener("error", (event) => errors.push(event.message));
addEventListener("unhandledrejection", (event) => errors.push(String(event.reason)));

const one = (selector) => document.querySelector(selector);
const words = () => [...document.querySelectorAll("button[data-step]")].map((word) => word.textContent);
const address = () => new URLSearchParams(location.hash.slice(1));

async function until(look) {
  while (!look()) {
    const trouble = errors[0] || one(".sat-error")?.textContent || one(".sat-why-static")?.textContent;
    if (trouble) throw new Error(trouble);
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  return look();
}

async function mainPath() {
  const picker = await until(() => one("input[type=file]"));
  const photo = new File([await (await fetch(window.photoUrl)).blob()], "own.jpg");
  Object.defineProperty(picker, "files", { value: [photo] });
  picker.dispatchEvent(new Event("change"));
  const key = await until(() => address().get("photo"));
  const caption = words();
  const { width, height } = one('canvas[data-view="main"]');

  history.pushState(null, "", `#photo=${key}&view=follow&sentence=a+purple+teapot`);
  dispatchEvent(new Event("popstate"));
  await until(() => words().includes("teapot"));
  return { caption, isUpright: width > height, followed: words(), isolated: crossOriginIsolated };
}

mainPath()
  .catch((error) => ({ failure: `${error}\n${error.stack}` }))
  .then((seen) => fetch(".", { method: "POST", body: JSON.stringify({ ...seen, errors }) }));
