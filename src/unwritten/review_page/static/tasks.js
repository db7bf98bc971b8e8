// Learning again and exporting, and the strip that shows on every screen how far they have come.

import { events, post } from "./api.js";
import { button, choice, fill, h, part, text } from "./dom.js";

const FORMATS = {
  eaf: "ELAN",
  textgrid: "Praat",
  lift: "LIFT dictionary, for FLEx",
  cldf: "CLDF dictionary",
  flextext: "FLEx texts",
  tsv: "Tables",
  zerospeech: "ZeroSpeech",
  "mfa-dictionary": "Montreal Forced Aligner dictionary",
};
const PROBLEMS_SHOWN = 8;

/** @param {"learn" | "export" | "stop"} path @param {object} [body] */
const order = (path, body) =>
  post(path, body).then(() => events.dispatchEvent(new Event("changed")));

/** @returns {Page} */
export function tasks() {
  const tick = () => h("input", { type: "checkbox" });
  const [guesses, share, force] = [tick(), tick(), tick()];
  const forDictionaries = h(
    "label",
    {},
    guesses,
    "Add what nobody has accepted, marked as guesses",
  );
  const suit = () => (forDictionaries.hidden = !["lift", "cldf"].includes(format.value));
  const format = choice("Format", FORMATS, suit);
  suit();
  const run = () =>
    order("export", {
      format: format.value,
      guesses: guesses.checked,
      share: share.checked,
      force: force.checked,
    });
  const element = h(
    "section",
    "detail jobs",
    h(
      "article",
      {},
      h("h2", {}, "Learn again"),
      h(
        "p",
        {},
        "Finds the words afresh, as last time, and learns from your corrections. They all stay as you made them, and you can go on working meanwhile.",
      ),
      button("Learn again", () => order("learn"), { className: "main" }),
    ),
    h(
      "article",
      {},
      h("h2", {}, "Export"),
      h(
        "p",
        {},
        "Writes the corrected results into the folder “exports” of the project. A dictionary holds the entries that you have accepted.",
      ),
      format,
      forDictionaries,
      h("label", {}, share, "For sharing: no speakers’ names, private tiers or paths"),
      h("label", {}, force, "Replace an earlier export"),
      button("Export", run, { className: "main" }),
    ),
  );
  return { element, refresh: async () => {} };
}

let closed = 0;
let drawn = "";
const bar = h("progress");

/** @param {Task | null} task */
export function showTask(task) {
  const strip = part("#task");
  strip.hidden = !task || (task.number === closed && task.state !== "running");
  if (!task) return;
  if (task.total) Object.assign(bar, { max: task.total, value: task.done });
  else bar.removeAttribute("value");
  // A button that is built again under the pointer loses its click.
  if (drawn === (drawn = [task.number, task.state, task.stage].join())) return;
  strip.className = task.state;
  if (task.state === "running") {
    return void fill(
      strip,
      h("span", {}, `${task.stage}…`),
      bar,
      task.job !== "search" && button("Stop", () => order("stop")),
    );
  }
  const more = task.problems.length - PROBLEMS_SHOWN;
  const problems = [
    ...task.problems.slice(0, PROBLEMS_SHOWN),
    ...(more > 0 ? [`and ${more} more`] : []),
  ];
  const close = () => ((closed = task.number), showTask(task));
  fill(
    strip,
    h("div", {}, text("", task.message), ...problems.map((one) => text("problem", one))),
    button("Close", close, { icon: "no", bare: true }),
  );
}
