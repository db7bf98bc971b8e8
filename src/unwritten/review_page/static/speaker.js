// For a speaker, with nothing to read: two voices, and "is this the same word?"

import { get, save, stretch, undo } from "./api.js";
import { inContext, load, play } from "./audio.js";
import { button, fill, h, icon } from "./dom.js";

const BATCH = 20;
const DOTS = 10;

/** @typedef {Answers["pairs"][0]} Pair */

/** @param {Pair} pair */
const keyOf = ({ entry, second }) => `${entry} ${second.utterance} ${second.start}`;

/** @returns {Page} */
export function speaker() {
  /** @type {Pair[]} */
  let waiting = [];
  /** @type {Pair[]} */
  const answered = [];
  const skipped = new Set();
  let busy = false;
  const element = h("section", "speaker");
  /** @type {(label: string, name: Parameters<typeof icon>[0], className: string, run: () => unknown) => HTMLElement} */
  const big = (label, name, className, run) =>
    button(label, run, { icon: name, bare: true, className });
  /** @type {HTMLElement[]} */
  const voices = [
    big("First word", "voice", "voice first", () => listen([0])),
    big("Second word", "voice", "voice second", () => listen([1])),
  ];

  /** @param {number[]} which @param {boolean} [context] */
  function listen(which, context = false) {
    const [pair] = waiting;
    const places = pair ? which.map((n) => (n ? pair.second : pair.first)) : [];
    return play(context ? places.map(inContext) : places, (n) => voices[which[n]]);
  }

  async function ask() {
    if (!waiting.length) {
      const batch = await get("pairs", { count: BATCH + skipped.size });
      waiting = batch.filter((pair) => !skipped.has(keyOf(pair)));
    }
    const dots = Array.from({ length: DOTS }, (_, n) =>
      h("i", n < answered.length % DOTS ? "done" : ""),
    );
    const leave = big("Leave", "no", "leave", () => (location.hash = "#lexicon"));
    if (!waiting.length)
      return fill(
        element,
        leave,
        h("div", { className: "finished", ariaLabel: "Finished" }, icon("yes")),
      );
    fill(
      element,
      leave,
      h(
        "div",
        "voices",
        ...voices.map((voice, n) =>
          h(
            "div",
            {},
            voice,
            big(`Sentence ${n + 1}`, "context", "small", () => listen([n], true)),
          ),
        ),
      ),
      h(
        "div",
        "answers",
        big("The same word", "yes", "same", () => answer(true)),
        big("Another word", "no", "other", () => answer(false)),
      ),
      h(
        "div",
        "onward",
        big("Undo", "undo", "small", () => answered.length && undo().then(back)),
        h("div", "dots", ...dots),
        big("Not sure", "next", "small", skip),
      ),
    );
    if (waiting[1]) [waiting[1].first, waiting[1].second].forEach(load);
    listen([0, 1]);
  }

  /** @param {() => Promise<unknown>} work A second press meanwhile would answer a pair unheard. */
  async function once(work) {
    if (busy) return;
    busy = true;
    await work().finally(() => (busy = false));
  }

  /** @param {boolean} same */
  const answer = (same) =>
    once(async () => {
      if (!waiting.length) return;
      const { entry, first, second } = waiting[0];
      await (same
        ? save(
            { do: "confirm", entry, at: stretch(first) },
            { do: "confirm", entry, at: stretch(second) },
          )
        : save({ do: "deny", entry, at: stretch(second) }));
      answered.push(...waiting.splice(0, 1));
      await ask();
    });

  const skip = () =>
    once(() => {
      waiting.splice(0, 1).forEach((pair) => skipped.add(keyOf(pair)));
      return ask();
    });

  const back = () => once(() => (waiting.unshift(...answered.splice(-1)), ask()));

  return {
    element,
    refresh: async () => element.childElementCount || once(ask),
    undone: back,
    keys: [
      [["Space"], "", () => listen([0, 1])],
      [["←", "Y"], "", (_, held) => held || answer(true)],
      [["→", "N"], "", (_, held) => held || answer(false)],
      [["↓"], "", (_, held) => held || skip()],
      [["Escape"], "", () => (location.hash = "#lexicon")],
    ],
  };
}
