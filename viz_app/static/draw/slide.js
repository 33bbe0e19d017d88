// A view's `Slide`, drawn at 1920 × 1080.

import { clamp, range, sum } from "../core/numbers.js";
import { isGiven, percent, phrase } from "../core/wording.js";
import { aspectOf, fillBox, marksOn } from "./canvas.js";
import { ACCENT, drawLegend, drawPhoto, FAINT_INK, INK, newSheet, textWidth, wrapText, writeLine } from "./sheet.js";

const [WIDTH, HEIGHT, MARGIN, GAP] = [1920, 1080, 60, 32];
const FULL = WIDTH - 2 * MARGIN;
const BODY = { size: 28 };
const HEADING = { size: 34, bold: true };
const [LINE, HEADING_LINE, BAR_LINE] = [38, 46, 50];
const MOST_COLUMNS = 5;

/** @type {(slide: Slide, state: State, credit: string) => Promise<HTMLCanvasElement>} */
export async function drawSlide({ title, caption, panels, top, note }, state, credit) {
  const context = newSheet(WIDTH, HEIGHT);
  const size = clamp((52 * FULL) / textWidth(context, title, { size: 52, bold: true }) - 1, 34, 52);
  writeLine(context, title, MARGIN, 72, { size, bold: true }, FULL);
  const upper = caption ? drawCaption(context, caption, 124) + 20 : 136;

  const foot = HEIGHT - 44;
  const faint = { size: 24, colour: FAINT_INK };
  writeLine(context, credit, WIDTH - MARGIN, foot, { ...faint, size: 20, align: "right" }, 560);
  const given = caption && isGiven(state, caption.trace) && phrase("given");
  const notes = [given, note].flatMap((text) => (text ? wrapText(context, text, FULL, BODY) : []));
  const lower = foot - 36 - notes.length * LINE;
  for (const [index, line] of notes.entries()) writeLine(context, line, MARGIN, lower + (index + 0.7) * LINE, BODY);

  const rows = Math.ceil(panels.length / MOST_COLUMNS);
  const [columns, height] = [Math.ceil(panels.length / rows), (lower - upper) / rows];
  for (const row of range(rows)) {
    await drawRow(context, panels.slice(row * columns, (row + 1) * columns), state, upper + row * height, height - 12);
  }
  drawLegend(context, MARGIN, foot, 24, top, state);
  return context.canvas;
}

/**
 * Returns where it ends. A long sentence is set smaller, so that it keeps to three lines.
 * @type {(context: Context, caption: NonNullable<Slide["caption"]>, y: number, size?: number) => number}
 */
function drawCaption(context, caption, y, size = 44) {
  const { trace, step, under } = caption;
  const small = { size: Math.max(18, size * 0.55), colour: FAINT_INK };
  const widths = trace.words.map((word, index) =>
    Math.min(
      FULL,
      Math.max(textWidth(context, word, { size }), textWidth(context, under?.[index] ?? "", small)) + size * 0.45,
    ),
  );
  if (sum(widths) > FULL * (size > 34 ? 1 : 2.7) && size > 18) return drawCaption(context, caption, y, size - 2);
  const line = size * 1.4 + (under ? small.size * 1.4 : 0);
  let [x, top] = [MARGIN, y];
  for (const [index, word] of trace.words.entries()) {
    if (x + widths[index] > WIDTH - MARGIN) [x, top] = [MARGIN, top + line];
    if (index === step) fillBox(context, [x, top, widths[index], size * 1.35], ACCENT, size / 4);
    const centre = x + widths[index] / 2;
    const colour = index === step ? "#fff" : INK;
    writeLine(context, word, centre, top + size * 0.7, { size, align: "center", colour }, FULL);
    if (under)
      writeLine(context, under[index], centre, top + size * 1.4 + small.size * 0.7, { ...small, align: "center" });
    x += widths[index];
  }
  return top + line;
}

/**
 * The pictures of a row line up, and the row is centred in the height that it has.
 * @type {(context: Context, panels: SlidePanel[], state: State, y: number, height: number) => Promise<void>}
 */
async function drawRow(context, panels, state, y, height) {
  const { scene } = state;
  const unit = (FULL - GAP * (panels.length - 1)) / sum(panels.map(({ weight = 1 }) => weight));
  const laid = panels.map((panel) => {
    const width = unit * (panel.weight ?? 1);
    const titles = panel.title ? wrapText(context, panel.title, width, HEADING) : [];
    const lines = (panel.lines ?? []).flatMap((line) => wrapText(context, line, width, BODY));
    return { ...panel, width, titles, lines, below: 12 + (panel.bars?.length ?? 0) * BAR_LINE + lines.length * LINE };
  });
  const pictured = laid.filter((panel) => panel.overPhoto || panel.draw);
  const heading = Math.max(...laid.map(({ titles }) => titles.length)) * HEADING_LINE + 8;
  const room = Math.max(120, height - heading - Math.max(0, ...pictured.map(({ below }) => below)));
  const picture = Math.min(
    room,
    Math.max(0, ...pictured.map(({ draw, width }) => (draw ? room : width / aspectOf(scene)))),
  );
  const used = heading + Math.max(...laid.map((panel) => panel.below + (pictured.includes(panel) ? picture : 0)));
  const top = y + Math.max(0, (height - used) / 2);

  let x = MARGIN;
  for (const panel of laid) {
    const { width, overPhoto, draw, bars = [] } = panel;
    // Text starts where a narrow photo does, as far as it can without running out of its panel.
    const longest = Math.max(
      bars.length ? width : 0,
      ...panel.titles.map((line) => textWidth(context, line, HEADING)),
      ...panel.lines.map((line) => textWidth(context, line, BODY)),
    );
    const left = overPhoto ? x + Math.max(0, Math.min((width - picture * aspectOf(scene)) / 2, width - longest)) : x;
    for (const [index, line] of panel.titles.entries())
      writeLine(context, line, left, top + (index + 0.5) * HEADING_LINE, HEADING, width);
    if (overPhoto) drawPhoto(context, scene, [x, top + heading, width, picture], (photo) => overPhoto(photo, state));
    if (draw) {
      const own = newSheet(Math.round(width), Math.round(picture));
      await draw(own, own.canvas.width, own.canvas.height);
      for (const mark of marksOn(own)) marksOn(context).add(mark);
      context.drawImage(own.canvas, Math.round(x), Math.round(top + heading));
    }
    const start = top + heading + 12 + (pictured.includes(panel) ? picture : 0);
    for (const [index, bar] of bars.entries())
      drawBar(context, bar, bar[0] === panel.marked, x, start + (index + 0.5) * BAR_LINE, width);
    for (const [index, line] of panel.lines.entries())
      writeLine(context, line, left, start + bars.length * BAR_LINE + (index + 0.5) * LINE, BODY, width);
    x += width + GAP;
  }
}

/** @type {(context: Context, bar: Ranking[number], marked: boolean, x: number, y: number, width: number) => void} */
function drawBar(context, [label, share], marked, x, y, width) {
  const lettering = { ...BODY, bold: marked, colour: marked ? INK : FAINT_INK };
  const [start, length] = [x + width * 0.34, width * 0.66 - 116];
  writeLine(context, label, x, y, lettering, width * 0.32);
  fillBox(context, [start, y - 11, length, 22], "#ececf4");
  fillBox(context, [start, y - 11, length * share, 22], marked ? ACCENT : "#a09be4");
  writeLine(context, percent(share), x + width, y, { ...lettering, align: "right" });
}
