// Correcting an utterance: its timeline under mouse and keys, and its transcription and translation.

import { save, settings } from "./api.js";
import { inContext, play, stop } from "./audio.js";
import { address, button, clock, fill, h, notify, soon, text } from "./dom.js";
import { Field } from "./field.js";
import { listenToPointer } from "./pointer.js";
import { Timeline } from "./timeline.js";

const WORDS = "words";
const [NUDGE, LEAP, SHORTEST] = [0.02, 0.1, 0.02];

export class Editor {
  /** @param {string} id of the utterance */
  constructor(id) {
    this.id = id;
    this.edited = false;
    this.timeline = new Timeline(id, () => this.draw());
    listenToPointer(this.timeline, this);
    /** Called after a transcription has been saved. */
    this.transcribed = () => {};
    /** @type {(label: string, language: string | null) => Field} */
    const field = (label, language) =>
      new Field(label, async (text, seen) => {
        await this.save({ do: "type", utterance: id, language, text, seen });
        if (!language) this.transcribed();
      });
    this.transcription = field("Transcription", null);
    this.translation = field(
      settings.language === "und" ? "Translation" : `Translation (${settings.language})`,
      settings.language,
    );
    this.label = h("input", { dir: "auto", ariaLabel: "Label", spellcheck: false });
    this.label.onkeydown = (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      this.mark(this.label.value);
      this.label.blur();
    };
    this.tools = h("div", "bar tools");
    this.playSoon = soon(() => this.listen(), 220);
    const texts = h("div", "fields texts", this.transcription.element, this.translation.element);
    this.element = h("div", "editor", texts, this.timeline.element, this.tools);
  }

  /** @param {...Step} steps */
  save(...steps) {
    this.edited = true;
    return save(...steps);
  }

  /** The chosen stretch, or else all of the utterance. @returns {Stretch} */
  get at() {
    const { start = 0, end = 0 } = this.timeline.chosen ?? this.timeline.utterance ?? {};
    return { utterance: this.id, start, end };
  }

  /** From a moment, plays on to the end. @param {boolean} [context] */
  listen(context = false) {
    const { start = 0, end = 0 } = this.timeline.utterance ?? {};
    const at = this.at;
    if (context) return play([inContext({ ...at, extent: [start, end] })]);
    const rest = at.end - at.start < 0.005 ? { ...at, end } : at;
    return rest.end - rest.start < 0.005 ? stop() : play([rest]);
  }

  /** @param {string} tier @param {{start: number, end: number}} at */
  chooseSpan(tier, { start, end }) {
    const span = this.timeline.spanAt(tier, (start + end) / 2);
    this.timeline.choose({ start, end, tier, span });
  }

  /** Says that the chosen stretch is right as it is, or under this label. @param {string} [label] */
  async mark(label) {
    const { chosen } = this.timeline;
    const [tier, at] = [chosen?.tier ?? WORDS, this.at];
    if (!chosen || (at.start === at.end && !this.timeline.tier(tier)?.points)) {
      return notify("First choose a stretch: click a span, or drag across the sound.");
    }
    /** @type {Step[]} */
    const moves = [];
    const { span } = chosen;
    // A word may be one of two that the machine has joined, but other spans take their edges along.
    for (const side of /** @type {const} */ (["start", "end"])) {
      if (span && tier !== WORDS && span[side] !== at[side]) {
        moves.push({ do: "boundary", tier, utterance: this.id, time: at[side], was: span[side] });
      }
    }
    this.chooseSpan(tier, at);
    return this.save(...moves, {
      do: "mark",
      tier,
      at,
      label: label ?? (tier === WORDS ? undefined : span?.label),
    });
  }

  /** @param {string} tier @param {number} time @param {number} [was] */
  putBoundary(tier, time, was) {
    const [utterance, own] = [this.id, this.timeline.tier(tier)];
    this.timeline.choose({ start: time, end: time, tier, edge: true });
    if (own?.points) {
      const label = own.spans.find((span) => span.start === was)?.label ?? "1";
      /** @type {Step} */
      const point = { do: "mark", tier, at: this.at, label };
      return was === undefined
        ? this.save(point)
        : this.save({ do: "erase", tier, at: { utterance, start: was, end: was } }, point);
    }
    if (was === undefined && !this.timeline.spanAt(tier, time)) {
      return notify("Nothing is there to divide. Drag across a stretch, and give it a label.");
    }
    return this.save({ do: "boundary", tier, utterance, time, was });
  }

  /** @param {string} tier @param {number} was */
  join(tier, was) {
    const spans = this.timeline.tier(tier)?.spans ?? [];
    const [left, right] = [
      spans.find((s) => Math.abs(s.end - was) < 0.002),
      spans.find((s) => Math.abs(s.start - was) < 0.002),
    ];
    if (!left || !right)
      return notify("That boundary is beside a pause. Move it, or erase its span.");
    this.timeline.choose({ start: left.start, end: right.end, tier, span: left });
    return this.save({ do: "boundary", tier, utterance: this.id, was });
  }

  /** The chosen boundary, point or span. */
  remove() {
    const { chosen } = this.timeline;
    if (!chosen?.tier) return;
    if (chosen.edge && !this.timeline.tier(chosen.tier)?.points)
      return this.join(chosen.tier, chosen.start);
    return this.save({ do: "erase", tier: chosen.tier, at: this.at });
  }

  /** Only the choice moves, until it is confirmed. @param {string} key */
  nudge(key) {
    const { timeline } = this;
    const { chosen } = timeline;
    if (!chosen) return;
    const letter = key.slice(-1);
    const by = (key.startsWith("Shift") ? LEAP : NUDGE) * ("AD".includes(letter) ? -1 : 1);
    if (chosen.start === chosen.end) {
      const time = timeline.within(chosen.start + by);
      return chosen.edge && chosen.tier
        ? this.putBoundary(chosen.tier, time, chosen.start)
        : timeline.choose({ ...chosen, start: time, end: time });
    }
    const moved = "AS".includes(letter)
      ? { start: timeline.within(Math.min(chosen.start + by, chosen.end - SHORTEST)) }
      : { end: timeline.within(Math.max(chosen.end + by, chosen.start + SHORTEST)) };
    timeline.choose({ ...chosen, ...moved });
    this.playSoon();
  }

  /** To the next span along the tier, or to the one on the next tier. @param {string} key */
  go(key) {
    const { chosen, utterance, view } = this.timeline;
    const tiers = utterance?.tiers.filter((tier) => tier.spans.length) ?? [];
    const from = Math.max(
      0,
      tiers.findIndex((tier) => tier.name === chosen?.tier),
    );
    const tier = tiers[from + (chosen ? ({ "↑": -1, "↓": 1 }[key] ?? 0) : 0)];
    const middle = (/** @type {{start: number, end: number}} */ at) => (at.start + at.end) / 2;
    const time = chosen ? middle(chosen.span ?? chosen) : view.start;
    const ahead = (/** @type {Span} */ span) => (middle(span) - time) * (key === "←" ? -1 : 1);
    const spans = tier?.spans.filter((span) => "↑↓".includes(key) || ahead(span) > 1e-6) ?? [];
    const [span] = spans.sort((a, b) => Math.abs(ahead(a)) - Math.abs(ahead(b)));
    if (!span) return;
    this.timeline.choose({
      start: span.start,
      end: span.end,
      tier: tier.name,
      span,
      edge: tier.points,
    });
    return this.listen(tier.points);
  }

  /** Hits for a word of an entry join that entry, and those for any other stretch a new one. */
  search() {
    const { at } = this;
    const { tier, span } = this.timeline.chosen ?? {};
    const whole = tier === WORDS && span?.start === at.start && span.end === at.end;
    location.hash = address("search", {
      ...at,
      ...(whole && span.label !== "?" && { entry: span.label }),
    });
  }

  draw() {
    const { utterance, chosen } = this.timeline;
    if (!utterance) return;
    this.transcription.show(utterance.transcription, { draft: utterance.draft });
    this.translation.show(utterance.translations[settings.language] ?? "", {
      draft: utterance.draftedTranslation,
    });
    const listen = button("Play", () => this.listen(), { icon: "play" });
    if (!chosen) {
      const hint =
        "Click a span to hear it. Drag a boundary to move it, or double-click to add one.";
      return void fill(this.tools, listen, h("small", {}, hint));
    }
    if (document.activeElement === this.label) return;
    const { start, end, span, edge, tier = WORDS } = chosen;
    const [long, points] = [end > start, !!this.timeline.tier(tier)?.points];
    const isEntry = tier === WORDS && span && span.label !== "?";
    this.label.value = tier === WORDS ? "" : (span?.label ?? "");
    this.label.placeholder = tier === WORDS ? "Spelling or entry id" : "Label";
    fill(
      this.tools,
      listen,
      h(
        "small",
        "times",
        long ? `${clock(start)}–${clock(end)}` : clock(start),
        long && ` · ${Math.round(1000 * (end - start))} ms`,
      ),
      isEntry &&
        h("a", { href: address("lexicon", { id: span.label }) }, "entry ", text("", span.label)),
      (long || points) && this.label,
      long &&
        button(tier === WORDS ? "Mark as one word" : "Mark as right", () => this.mark(), {
          icon: "yes",
        }),
      !long && !edge && button(`Add a boundary on ${tier}`, () => this.putBoundary(tier, start)),
      long && span && button("Join with next", () => this.join(tier, span.end)),
      (edge || span) && button(edge ? "Remove boundary" : "Erase", () => this.remove()),
      long && button("Search", () => this.search(), { icon: "search" }),
    );
  }

  /** @returns {Binding[]} */
  get keys() {
    const { timeline } = this;
    const span = () => timeline.chosen?.span;
    const tier = () => timeline.chosen?.tier ?? WORDS;
    return [
      [["Space"], "play", () => this.listen()],
      [["C"], "in context", () => this.listen(true)],
      [["A", "S"], "move start", (key) => this.nudge(key)],
      [["D", "F"], "move end", (key) => this.nudge(key)],
      [["Shift+A", "Shift+S", "Shift+D", "Shift+F"], "", (key) => this.nudge(key)],
      [["Enter"], "confirm", () => this.mark()],
      [["←", "→", "↑", "↓"], "span", (key) => this.go(key)],
      [["J"], "join", () => span() && this.join(tier(), span()?.end ?? 0)],
      [["B"], "", () => timeline.chosen && this.putBoundary(tier(), timeline.chosen.end)],
      [["Delete", "Backspace"], "", () => this.remove()],
      [["L"], "label", () => (this.label.focus(), this.label.select())],
      [["T", "G"], "texts", (key) => (key === "T" ? this.transcription : this.translation).focus()],
      [["+", "=", "-"], "", (key) => timeline.zoom(key === "-" ? 1.5 : 1 / 1.5)],
      [["/"], "", () => timeline.chosen && this.search()],
      [["Escape"], "", () => (stop(), timeline.choose(null))],
    ];
  }
}
