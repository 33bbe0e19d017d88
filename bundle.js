// Builds the viewer's modules into one script and one style sheet, and a live site's worker into another script.
// They are committed, so that users need no Node. With --check it writes nothing, and fails if they are stale.

import { readFileSync, writeFileSync } from "node:fs";
import { buildSync } from "esbuild";
import { SCREENS } from "./screens.js";

const checking = process.argv.includes("--check");
const shared = {
  absWorkingDir: import.meta.dirname,
  outdir: "viz_app/static/bundle",
  bundle: true,
  minify: true,
  target: ["chrome111", "firefox121", "safari16.4"],
  write: !checking,
};
const viewer = { entryPoints: { viewer: "viz_app/static/main.js" } };
// `sat export site --live` puts the runtime beside the worker.
const worker = {
  entryPoints: { worker: "viz_app/static/backends/browser/worker.js" },
  format: "esm",
  alias: { "onnxruntime-web/wasm": "./onnxruntime.js" },
  external: ["./onnxruntime.js"],
};
const outputFiles = [viewer, worker].flatMap((part) => buildSync({ ...shared, ...part }).outputFiles ?? []);

const screens = { path: `${import.meta.dirname}/${shared.outdir}/screens.json`, text: `${JSON.stringify(SCREENS)}\n` };
if (!checking) writeFileSync(screens.path, screens.text);

for (const { path, text } of [...outputFiles, screens]) {
  if (readFileSync(path, "utf8") === text) continue;
  console.error(`${path} is stale. Run \`npm run bundle\` and commit the result.`);
  process.exitCode = 1;
}
