// Finished pictures, drawn ahead and kept, so that moving to a word only copies its map.

import { onEnd } from "../core/store.js";
import { contextOf, newCanvas } from "./canvas.js";

const MOST_PICTURES = 32;
const QUIET_MILLISECONDS = 100; // Dragging a display setting starts again and again.

export function keptPictures() {
  /** @type {Map<string, HTMLCanvasElement>} */
  const pictures = new Map();
  /** @param {[string, HTMLCanvasElement]} entry */
  function drop([key, picture]) {
    picture.width = 0; // Safari limits the memory of all canvases, and is slow to collect them.
    pictures.delete(key);
  }
  return {
    /**
     * Has `count` pictures drawn, letting the visitor's input in between them. All are dropped when the scope ends.
     * @type {(count: number, draw: (number: number) => void) => void}
     */
    drawAhead(count, draw) {
      let timer = setTimeout(next, QUIET_MILLISECONDS, 0);
      /** @param {number} number */
      function next(number) {
        draw(number);
        if (number + 1 < Math.min(count, MOST_PICTURES)) timer = setTimeout(next, 0, number + 1);
      }
      onEnd(() => {
        clearTimeout(timer);
        [...pictures].forEach(drop);
      });
    },
    /** @type {(context: Context, name: string, draw: () => void) => void} */
    paint(context, name, draw) {
      const { canvas } = context;
      const key = `${name} ${canvas.width}`;
      const known = pictures.get(key);
      if (known) return context.drawImage(known, 0, 0);
      draw();
      if (pictures.size === MOST_PICTURES) drop([...pictures][0]);
      const copy = newCanvas(canvas.width, canvas.height);
      contextOf(copy).drawImage(canvas, 0, 0);
      pictures.set(key, copy);
    },
  };
}
