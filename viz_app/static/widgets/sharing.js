// Copying a link to the screen, and saying who can open it.

import { linkScreen } from "../core/links.js";
import { asScreen, hashOf } from "../core/screen.js";

const THIS_COMPUTER = /^(127\.[\d.]+|0\.0\.0\.0|\[::1?\]|(.+\.)?localhost)$/;

/** @type {(app: App) => string | undefined} */
function whoCannotOpen({ state }) {
  if (state.photo !== null)
    return "It opens only in this tab, because a link cannot carry your own photo. To share it, save a file.";
  if (location.protocol === "file:")
    return "It opens only on this computer, because the page is a file. To share it, publish the page on a web site.";
  if (THIS_COMPUTER.test(location.hostname))
    return `It opens only on this computer, because its address is ${location.hostname}. To share it, publish the site, or start the app with --host 0.0.0.0 and open it by this computer’s network address.`;
}

/** @type {(app: App, embed: boolean) => Promise<void>} */
export async function copyLink(app, embed) {
  const screen = linkScreen(app);
  const link =
    location.href.split("#")[0] + hashOf(embed ? asScreen({ ...screen, present: null, embed: true }) : screen);
  // An address is percent-encoded, so only its ampersands need escaping.
  const frame = `<iframe src="${link.replaceAll("&", "&amp;")}" title="Show, Attend and Tell" width="100%" height="640" style="border:0"></iframe>`;
  const text = embed ? frame : link;
  const limit = whoCannotOpen(app);
  try {
    await navigator.clipboard.writeText(text);
    const next = limit ?? (embed ? "Paste it into your page’s HTML." : "");
    app.set({ notice: `The ${embed ? "code" : "link"} is copied. ${next}`.trim() });
  } catch {
    prompt(`Copy this. ${limit ?? ""}`, text); // Plain HTTP has no clipboard, and a frame may be denied it.
  }
}
