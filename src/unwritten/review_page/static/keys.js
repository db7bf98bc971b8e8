// Keyboard bindings, and the hints for them in the footer.

import { fill, h, part } from "./dom.js";

/** @type {Record<string, string>} */
const NAMES = { " ": "Space", ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→" };

/** @type {() => Binding[]} */
let bindings = () => [];
let drawn = "";

/** Where two share a key, the first has it. @param {() => Binding[]} current */
export function bind(current) {
  bindings = current;
  drawHints();
}

/** @param {string} key */
const find = (key) => bindings().find(([keys]) => keys.includes(key));

function drawHints() {
  const all = bindings();
  const shown = all.filter(
    (one) => one[1] && one === all.find(([keys]) => keys.includes(one[0][0])),
  );
  if (drawn === (drawn = shown.map(([keys, hint]) => keys + hint).join())) return;
  const hints = shown.map(([keys, hint]) =>
    h("span", {}, ...keys.map((key) => h("kbd", {}, key)), hint),
  );
  fill(part("footer"), ...hints);
}

// A screen's keys change with what it shows.
new MutationObserver(drawHints).observe(part("main"), { childList: true, subtree: true });

/** As `Shift+A`. A keyboard for another script gives the letter in that place. @param {KeyboardEvent} event */
function nameOf(event) {
  const placed = /^[^ -~]$/.test(event.key) && /^(?:Key|Digit)(.)$/.exec(event.code);
  const key = placed ? placed[1] : event.key;
  const name = NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key);
  const shifted = event.shiftKey && /^([A-Z↑↓←→]|\w\w+)$/.test(name);
  return `${event.ctrlKey || event.metaKey ? "Ctrl+" : ""}${shifted ? "Shift+" : ""}${name}`;
}

// Holding one of these down must not answer a hundred questions. Other keys answer on some
// screens and move on others, so their bindings are told when they are held.
const NEVER_REPEATED = ["Enter", "Y", "N", "X", "R", "J", "K", "Delete"];

document.addEventListener("keydown", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  if (event.altKey || event.isComposing) return;
  const name = nameOf(event);
  if (target.matches("input:not([type=checkbox]), textarea, select")) {
    if (name === "Escape") target.blur();
    return;
  }
  if (target.matches("button, a, input") && ["Enter", "Space"].includes(name)) return;
  const binding = find(name);
  if (!binding) return;
  event.preventDefault();
  if (!(event.repeat && NEVER_REPEATED.includes(name))) binding[2](name, event.repeat);
});
