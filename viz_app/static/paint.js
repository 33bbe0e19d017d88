// Drawing on canvases. heatmap.py draws the same spotlight for the figures.

const BLUR_IN_CELLS = 0.45;
const GAMMA = 0.7;
const SMOOTH_PIXELS_PER_CELL = 6; // The browser enlarges the rest of the way.
const MARKER = "#00e5ff";
const REGION = "#ffc53d";
// Stops along matplotlib's inferno and PuOr, both safe for colour-blind viewers.
const HEAT = [[0, 0, 4], [66, 10, 104], [147, 38, 103], [221, 81, 58], [252, 165, 10], [252, 255, 164]];
const DIVERGING = [[84, 39, 136], [178, 171, 210], [247, 247, 247], [253, 184, 99], [179, 88, 6]];

function between(stops, level) {
  const position = level * (stops.length - 1);
  const low = Math.min(Math.floor(position), stops.length - 2);
  return stops[low].map((value, channel) => value + (stops[low + 1][channel] - value) * (position - low));
}

// A palette is 256 RGBA pixels, for levels from 0 to the top of the scale.
function makePalette(colourAt) {
  return new Uint32Array(Uint8ClampedArray.from(range(256).flatMap((index) => colourAt(index / 255))).buffer);
}

const palettes = new Map();
function attentionPalette(colours, opacity) {
  const key = `${colours} ${opacity}`;
  if (!palettes.has(key)) {
    palettes.set(key, makePalette((level) => colours === "heat"
      ? [...between(HEAT, level ** GAMMA), 200 * opacity]
      : [0, 0, 0, 255 * opacity * (1 - level ** GAMMA)]));
  }
  return palettes.get(key);
}

const DIVERGING_PALETTE = makePalette((level) => [...between(DIVERGING, level), 255]);

// Row p holds each cell's weight in output pixel p: a box, blurred by a Gaussian, with the edge cells continued.
const blurWeights = new Map();
function weightsFor(side) {
  if (!blurWeights.has(side)) {
    blurWeights.set(side, range(side * SMOOTH_PIXELS_PER_CELL).map((pixel) => {
      const row = new Float32Array(side);
      for (let offset = -2 + 1 / 96; offset < 2; offset += 1 / 48) {
        const cell = clamp(Math.floor((pixel + 0.5) / SMOOTH_PIXELS_PER_CELL + offset), 0, side - 1);
        row[cell] += Math.exp(-0.5 * (offset / BLUR_IN_CELLS) ** 2);
      }
      const total = sum(row);
      return row.map((weight) => weight / total);
    }));
  }
  return blurWeights.get(side);
}

const smoothed = remembered((map) => {
  const side = sideOf(map);
  const weights = weightsFor(side);
  // Enlarges each row and transposes, so two passes do both directions.
  const pass = (values, rows) => {
    const result = new Float32Array(weights.length * rows);
    for (let pixel = 0; pixel < weights.length; pixel++) {
      const weight = weights[pixel];
      const centre = Math.floor(pixel / SMOOTH_PIXELS_PER_CELL);
      for (let cell = Math.max(0, centre - 2); cell <= Math.min(side - 1, centre + 2); cell++) {
        for (let row = 0; row < rows; row++) result[pixel * rows + row] += weight[cell] * values[row * side + cell];
      }
    }
    return result;
  };
  return pass(pass(Float32Array.from(map), side), weights.length);
});

function newCanvas(width, height) {
  return Object.assign(document.createElement("canvas"), { width, height });
}

const scratchCanvases = new Map();

// Stretches `values`, in rows of `columns`, over the whole canvas.
function paintValues(context, values, columns, top, palette, smooth = false) {
  const pixels = new ImageData(columns, values.length / columns);
  const colours = new Uint32Array(pixels.data.buffer);
  for (let index = 0; index < values.length; index++) {
    const level = (values[index] / top) * 255 + 0.5;
    colours[index] = palette[level > 255 ? 255 : level > 0 ? level | 0 : 0];
  }
  const key = `${pixels.width} ${pixels.height}`;
  if (!scratchCanvases.has(key)) scratchCanvases.set(key, newCanvas(pixels.width, pixels.height));
  const scratch = scratchCanvases.get(key);
  scratch.getContext("2d").putImageData(pixels, 0, 0);
  context.imageSmoothingEnabled = smooth;
  context.drawImage(scratch, 0, 0, context.canvas.width, context.canvas.height);
}

function paintAttention(context, map, top, { smooth, colours, opacity }) {
  const values = smooth ? smoothed(map) : map;
  paintValues(context, values, sideOf(values), top, attentionPalette(colours, opacity), smooth);
}

// The middle of the palette is an even share; its ends are none and four times as much.
function paintCoverage(context, coverage) {
  const levels = coverage.map((share) => (share < 1 ? share / 2 : 0.5 + (share - 1) / 6));
  paintValues(context, levels, sideOf(coverage), 1, DIVERGING_PALETTE);
}

const scaledPhotos = remembered(() => new Map());

// Sizes the canvas to the photo's own shape, and draws the photo. A scene without one gets grey.
function paintPhoto(canvas, scene, longSide) {
  const sizes = scaledPhotos(scene);
  if (!sizes.has(longSide)) {
    const { width, height } = scene.image ?? { width: 1, height: 1 };
    const fit = (length) => Math.max(1, Math.round((length * longSide) / Math.max(width, height)));
    const context = newCanvas(fit(width), fit(height)).getContext("2d", { alpha: false });
    context.fillStyle = "#dcdcdc";
    context.fillRect(0, 0, longSide, longSide);
    context.imageSmoothingQuality = "high";
    if (scene.image) context.drawImage(scene.image, 0, 0, fit(width), fit(height));
    sizes.set(longSide, context.canvas);
  }
  const photo = sizes.get(longSide);
  if (canvas.width !== photo.width || canvas.height !== photo.height || !canvas.style.getPropertyValue("--aspect")) {
    Object.assign(canvas, { width: photo.width, height: photo.height });
    canvas.style.setProperty("--aspect", photo.width / photo.height);
  }
  const context = canvas.getContext("2d", { alpha: false });
  context.drawImage(photo, 0, 0);
  return context;
}

function cellBox({ canvas }, cell, side) {
  const [width, height] = [canvas.width / side, canvas.height / side];
  return [(cell % side) * width, Math.floor(cell / side) * height, width, height];
}

// A dark edge keeps a line visible on any photo.
function strokeOutlined(context, path, colour, thickness = 1) {
  const width = Math.max(1.5, (Math.max(context.canvas.width, context.canvas.height) / 190) * thickness);
  context.lineCap = context.lineJoin = "round";
  for (const [style, lineWidth] of [["#000a", width * 1.8], [colour, width]]) {
    Object.assign(context, { strokeStyle: style, lineWidth });
    context.stroke(path);
  }
}

function markCell(context, cell, side, colour = MARKER) {
  const path = new Path2D();
  path.rect(...cellBox(context, cell, side));
  strokeOutlined(context, path, colour);
}

function markPath(context, cells, side) {
  const path = new Path2D();
  const centres = cells.map((cell) => cellBox(context, cell, side)).map(([x, y, width, height]) => [x + width / 2, y + height / 2]);
  const radius = context.canvas.width / 160;
  for (const centre of centres) path.lineTo(...centre);
  for (const [x, y] of centres) {
    path.moveTo(x + radius, y);
    path.arc(x, y, radius, 0, 2 * Math.PI);
  }
  strokeOutlined(context, path, "#fff", 0.5);
}

function markRegion(context, cells, side) {
  const inside = new Set(cells);
  const path = new Path2D();
  context.fillStyle = `${REGION}22`;
  for (const cell of cells) {
    const [x, y, width, height] = cellBox(context, cell, side);
    context.fillRect(x, y, width, height);
    for (const [joined, from, to] of [
      [inside.has(cell - side), [x, y], [x + width, y]],
      [inside.has(cell + side), [x, y + height], [x + width, y + height]],
      [cell % side > 0 && inside.has(cell - 1), [x, y], [x, y + height]],
      [cell % side < side - 1 && inside.has(cell + 1), [x + width, y], [x + width, y + height]],
    ]) {
      if (joined) continue;
      path.moveTo(...from);
      path.lineTo(...to);
    }
  }
  strokeOutlined(context, path, REGION, 0.8);
}
