// A list of places to listen to and judge: an entry's examples, or a search's hits.

import { stretch, translationOf } from "./api.js";
import { inContext, load, play, stop } from "./audio.js";
import { address, button, clamp, fill, h, meter, text } from "./dom.js";

/** @typedef {Example & {gone?: boolean, picked?: boolean}} Row */

/** @param {Stretch} a @param {Stretch} b */
const same = (a, b) =>
  a.utterance === b.utterance &&
  2 * (Math.min(a.end, b.end) - Math.max(a.start, b.start)) >
    Math.max(a.end - a.start, b.end - b.start);

/** @param {Stretch} at */
export const utteranceAddress = ({ utterance, start, end }) =>
  address("utterances", { id: utterance, start, end });

export class Examples {
  /**
   * @param {(at: Stretch, yes: boolean) => Promise<unknown>} judge
   * @param {(() => void)} [picked] given where rows can be ticked
   */
  constructor(judge, picked) {
    this.judge = judge;
    this.onPicked = picked;
    /** @type {Row[]} */
    this.rows = [];
    /** Translation words to bring out. @type {string[]} */
    this.glosses = [];
    this.current = -1;
    this.element = h("ol", "examples");
  }

  /** Rows keep their order, and one that has gone stays struck out. @param {Example[]} examples */
  show(examples) {
    for (const row of this.rows) {
      const now = examples.find((example) => same(example, row));
      Object.assign(row, now, { gone: !now });
    }
    this.rows.push(...examples.filter((example) => !this.rows.some((row) => same(example, row))));
    this.draw();
    this.rows.slice(0, 2).forEach(load);
  }

  clear() {
    Object.assign(this, { rows: [], current: -1 }).draw();
  }

  get picked() {
    return this.rows.filter((row) => row.picked && !row.gone).map(stretch);
  }

  draw() {
    fill(this.element, ...this.rows.map((row, index) => this.drawRow(row, index)));
  }

  /** @param {Row} row @param {number} index */
  drawRow(row, index) {
    const bare = true;
    const state = row.gone ? "gone" : row.confirmed ? "confirmed" : "";
    const box = { type: "checkbox", checked: !!row.picked, ariaLabel: "Pick for a split" };
    const item = h(
      "li",
      `${state} ${index === this.current ? "current" : ""}`,
      button("Play", () => this.listen(index), { icon: "play", bare, className: "round" }),
      button("Play in context", () => this.listen(index, true), { icon: "context", bare }),
      h(
        "div",
        "said",
        text("translation", ...this.highlighted(translationOf(row.translations) || row.utterance)),
        h("small", {}, whereabouts(row), row.speaker && text("", row.speaker)),
      ),
      row.score !== undefined && meter(row.score, "Score"),
      button("Confirm", () => this.answer(index, true), {
        icon: "yes",
        bare,
        className: "yes",
        pressed: state === "confirmed",
      }),
      button("Reject example", () => this.answer(index, false), {
        icon: "no",
        bare,
        className: "no",
        pressed: !!row.gone,
      }),
      button("Open the utterance", () => this.open(index), { icon: "open", bare }),
      this.onPicked &&
        h("input", {
          ...box,
          onclick: (/** @type {Event} */ event) => (event.stopPropagation(), this.pick(index)),
        }),
    );
    item.onclick = () => this.listen(index);
    return item;
  }

  /** @param {string} translation */
  highlighted(translation) {
    return translation
      .split(/([\p{L}\p{M}\p{N}]+)/u)
      .map((word) => (this.glosses.includes(word.toLowerCase()) ? h("mark", {}, word) : word));
  }

  /** @param {number} index */
  select(index) {
    this.current = clamp(index, 0, this.rows.length - 1);
    const items = [...this.element.children];
    items.forEach((item, n) => item.classList.toggle("current", n === this.current));
    items[this.current]?.scrollIntoView({ block: "nearest" });
    return items[this.current];
  }

  /** @param {number} index @param {boolean} [context] */
  listen(index, context = false) {
    const item = this.select(index);
    const row = this.rows[this.current];
    if (this.rows[this.current + 1]) load(this.rows[this.current + 1]);
    return row && play([context ? inContext(row) : row], () => item);
  }

  playAll() {
    const from = this.current < this.rows.length - 1 ? Math.max(0, this.current) : 0;
    const rows = this.rows.slice(from).filter((row) => !row.gone);
    return play(rows, (n) => this.select(this.rows.indexOf(rows[n])));
  }

  /** @param {number} index @param {boolean} yes */
  async answer(index, yes) {
    const row = this.rows[index];
    if (!row || (yes ? row.confirmed && !row.gone : row.gone)) return;
    await this.judge(stretch(row), yes);
    Object.assign(row, { confirmed: yes, gone: !yes });
    this.draw();
  }

  /** @param {number} index */
  pick(index) {
    if (!this.rows[index]) return;
    this.rows[index].picked = !this.rows[index].picked;
    this.draw();
    this.onPicked?.();
  }

  /** @param {number} index */
  open(index) {
    if (this.rows[index]) location.hash = utteranceAddress(this.rows[index]);
  }

  /** @returns {Binding[]} */
  get keys() {
    /** @param {string} key */
    const answerAndGoOn = (key) => {
      if (this.current < 0) return this.listen(0); // Nothing is judged unheard.
      this.answer(this.current, key === "Y");
      return this.current < this.rows.length - 1 ? this.listen(this.current + 1) : stop();
    };
    return [
      [["←", "→"], "example", (key) => this.listen(this.current + (key === "→" ? 1 : -1))],
      [["Space"], "play", () => this.listen(this.current)],
      [["C"], "in context", () => this.listen(this.current, true)],
      [["P"], "play all", () => this.playAll()],
      [["Y", "N"], "confirm, reject", answerAndGoOn],
      [["O"], "", () => this.open(this.current)],
    ];
  }
}

/** A bar for the utterance, filled where the example is. @param {Place} place */
function whereabouts({ start, end, extent: [first, last] }) {
  const bar = h("i");
  bar.style.marginLeft = `${(100 * (start - first)) / (last - first)}%`;
  bar.style.width = `${(100 * (end - start)) / (last - first)}%`;
  return h("span", { className: "meter where", title: "Its place in the utterance" }, bar);
}
