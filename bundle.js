// Builds the viewer's modules into one script and one style sheet. They are committed, so that users need no Node.
// With --check it writes nothing, and fails if the committed files are stale.

import { readFileSync } from "node:fs";
import { buildSync } from "esbuild";

const checking = process.argv.includes("--check");
const { outputFiles = [] } = buildSync({
  absWorkingDir: import.meta.dirname,
  entryPoints: { viewer: "viz_app/static/main.js" },
  outdir: "viz_app/static/bundle",
  bundle: true,
  minify: true,
  target: ["chrome111", "firefox121", "safari16.4"],
  write: !checking,
});

for (const { path, text } of outputFiles) {
  if (readFileSync(path, "utf8") === text) continue;
  console.error(`${path} is stale. Run \`npm run bundle\` and commit the result.`);
  process.exitCode = 1;
}
