// An utterance's sound above its tiers. Only a window of it is ever held, so an hour is as a minute.

import { get, latest } from "./api.js";
import { position } from "./audio.js";
import { clamp, fill, h, soon, text } from "./dom.js";
import { drawSignal } from "./signal.js";

const [NARROWEST, AT_FIRST, WIDEST] = [0.2, 9, 30];
const MARGIN = 0.1;
/** Tiers are fetched this far beyond the view. */
const AHEAD = 15;

/**
 * A stretch, or with `start` = `end` a moment. On a tier it may be a `span`, whose edges may since
 * have been nudged, or an `edge`.
 * @typedef {{start: number, end: number, tier?: string, span?: Span, edge?: boolean}} Chosen
 */

export class Timeline {
  /** @param {string} id @param {() => void} changed called when the data or the choice is new */
  constructor(id, changed) {
    this.id = id;
    this.changed = changed;
    /** @type {Utterance | null} */
    this.utterance = null;
    /** @type {Chosen | null} */
    this.chosen = null;
    this.view = { start: 0, end: 0 };
    this.held = { start: 0, end: 0 };
    this.only = latest();
    this.canvas = h("canvas");
    this.names = h("div", "names");
    this.lanes = h("div", "lanes");
    this.marker = h("div", { className: "marker", hidden: true });
    this.playhead = h("div", { className: "playhead", hidden: true });
    this.scroller = h("input", { type: "range", step: "any", ariaLabel: "Place in the utterance" });
    this.scroller.oninput = () => this.look(this.scroller.valueAsNumber, this.seconds);
    this.scroller.onpointerup = () => this.scroller.blur();
    this.stage = h("div", "stage", this.canvas, this.lanes, this.marker, this.playhead);
    this.element = h("div", "timeline", this.names, this.stage, this.scroller);
    this.stage.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    // While the view races along, nothing is fetched for what only flies past.
    this.settle = soon(() => this.fetchMissing(), 60);
    new ResizeObserver(() => this.seconds && this.look(this.view.start, this.seconds)).observe(
      this.canvas,
    );
  }

  get seconds() {
    return this.view.end - this.view.start;
  }

  get limits() {
    const { start = 0, end = 0, duration = 0 } = this.utterance ?? {};
    return { start: Math.max(0, start - MARGIN), end: Math.min(duration, end + MARGIN) };
  }

  /** @param {string | undefined} name */
  tier(name) {
    return this.utterance?.tiers.find((tier) => tier.name === name);
  }

  /** @param {{start: number, end: number}} [at] what to show, or else the start @param {number} [seconds] */
  async open(at, seconds = AT_FIRST) {
    const reach = seconds + AHEAD;
    if (!(await this.fetch(at ? { start: at.start - reach, end: at.start + 2 * reach } : null)))
      return;
    // Of a recording with long silences at its ends, the speech is what is wanted.
    const spans = this.utterance?.tiers.flatMap((tier) => tier.spans) ?? [];
    const first = spans.reduce((time, span) => Math.min(time, span.start), spans[0]?.start ?? 0);
    const last = spans.reduce((time, span) => Math.max(time, span.end), spans[0]?.end ?? Infinity);
    const wanted = at ?? { start: first, end: last };
    seconds = Math.max(
      Math.min(seconds, last - first + 4 * MARGIN),
      at ? 1 : 0,
      Math.min(wanted.end - wanted.start + 4 * MARGIN, AT_FIRST),
    );
    const centred = (wanted.start + wanted.end - seconds) / 2;
    const [low, high] = [Math.min(first, wanted.start), Math.max(last, wanted.end)];
    const start = clamp(centred, low - 2 * MARGIN, high + 2 * MARGIN - seconds);
    this.look(Math.min(start, wanted.start - MARGIN), seconds);
    this.fetchMissing();
    requestAnimationFrame(() => this.follow());
  }

  refresh() {
    return this.fetch({ start: this.view.start - AHEAD, end: this.view.end + AHEAD });
  }

  /** @param {{start: number, end: number} | null} window */
  async fetch(window) {
    const utterance = await this.only(get("utterance", { id: this.id, ...window }));
    if (!utterance) return false;
    this.utterance = utterance;
    const { start, end } = this.limits;
    this.held = {
      start: Math.max(start, window?.start ?? 0),
      end: Math.min(end, window?.end ?? start + WIDEST),
    };
    fill(this.names, ...utterance.tiers.map((tier) => h("div", { title: tier.name }, tier.name)));
    fill(this.lanes, ...utterance.tiers.map((tier) => this.drawLane(tier)));
    const { chosen } = this;
    if (chosen?.span) chosen.span = this.spanAt(chosen.tier, (chosen.start + chosen.end) / 2);
    this.place();
    this.changed();
    return true;
  }

  fetchMissing() {
    if (!this.utterance || !this.seconds) return;
    drawSignal(this.canvas, this.utterance, this.view, () => this.fetchMissing());
    if (this.view.start < this.held.start - 1e-6 || this.view.end > this.held.end + 1e-6)
      this.refresh();
  }

  /** @param {Tier} tier */
  drawLane(tier) {
    const { start, end } = this.held;
    const percent = (/** @type {number} */ seconds) => `${(100 * seconds) / (end - start)}%`;
    const spans = tier.spans
      .filter((span) => span.end >= start && span.start <= end)
      .map((span) => {
        const state = span.vouched ? "vouched" : (span.confidence ?? 1) < 0.3 ? "doubtful" : "";
        const box = h(
          "div",
          `span ${state} ${tier.points ? "point" : ""}`,
          text(span.guessed ? "guess" : "", span.shown),
        );
        const sureness = span.vouched ? "checked" : span.confidence?.toFixed(2);
        box.title = [...new Set([span.shown, span.label, sureness])].filter(Boolean).join(" · ");
        box.style.left = percent(span.start - start);
        if (!tier.points) box.style.width = percent(span.end - span.start);
        return box;
      });
    const edges = tier.edges
      .filter((time) => tier.spans.some((span) => span.start === time || span.end === time))
      .map((time) => {
        const line = h("div", "placed");
        line.style.left = percent(time - start);
        return line;
      });
    const lane = h("div", "lane", ...spans, ...edges);
    lane.dataset.tier = tier.name;
    return lane;
  }

  /** @param {string | undefined} tier @param {number} time */
  spanAt(tier, time) {
    return this.tier(tier)?.spans.find((span) => span.start <= time && time <= span.end);
  }

  /** @param {number} start @param {number} seconds */
  look(start, seconds) {
    const { limits } = this;
    seconds = Math.min(clamp(seconds, NARROWEST, WIDEST), limits.end - limits.start);
    start = clamp(start, limits.start, limits.end - seconds);
    this.view = { start, end: start + seconds };
    const hidden = limits.end - limits.start - seconds < 1e-6;
    Object.assign(this.scroller, {
      min: limits.start,
      max: limits.end - seconds,
      value: start,
      disabled: hidden,
    });
    const shown = (0.97 * seconds) / (limits.end - limits.start);
    this.scroller.style.setProperty("--shown", `${shown * this.stage.clientWidth}px`);
    if (this.utterance) drawSignal(this.canvas, this.utterance, this.view, null);
    this.place();
    this.settle();
  }

  /** @param {number} factor @param {number} [around] the time that stays where it is */
  zoom(factor, around = this.chosen?.start ?? this.view.start + this.seconds / 2) {
    const seconds = clamp(this.seconds * factor, NARROWEST, WIDEST);
    this.look(around - ((around - this.view.start) * seconds) / this.seconds, seconds);
  }

  /** @param {WheelEvent} event */
  wheel(event) {
    const sideways = event.shiftKey ? event.deltaX + event.deltaY : event.deltaX;
    if (event.ctrlKey || event.metaKey)
      this.zoom(Math.exp(clamp(event.deltaY, -50, 50) / 150), this.timeAt(event));
    else if (sideways) this.look(this.view.start + sideways / this.scale, this.seconds);
    else return;
    event.preventDefault();
  }

  /** Pixels a second. */
  get scale() {
    return this.stage.clientWidth / this.seconds;
  }

  /** @param {MouseEvent} event */
  timeAt(event) {
    const time =
      this.view.start + (event.clientX - this.stage.getBoundingClientRect().left) / this.scale;
    return this.within(time);
  }

  /** To the millisecond, and in the utterance. @param {number} time */
  within(time) {
    return clamp(
      Math.round(time * 1000) / 1000,
      this.utterance?.start ?? 0,
      this.utterance?.end ?? 0,
    );
  }

  /** @param {Chosen | null} chosen */
  choose(chosen) {
    this.chosen = chosen;
    if (chosen && (chosen.end < this.view.start || chosen.start > this.view.end)) {
      this.look(chosen.start - this.seconds / 3, this.seconds);
    }
    this.place();
    this.changed();
  }

  /** Moves the lanes and the marker to suit the view. Nothing is built again. */
  place() {
    if (!this.seconds) return;
    const percent = (/** @type {number} */ seconds) => `${(100 * seconds) / this.seconds}%`;
    const { held, view, chosen, marker } = this;
    Object.assign(this.lanes.style, {
      left: percent(held.start - view.start),
      width: percent(held.end - held.start),
    });
    marker.hidden = !chosen;
    if (chosen)
      Object.assign(marker.style, {
        left: percent(chosen.start - view.start),
        width: percent(chosen.end - chosen.start),
      });
    this.utterance?.tiers.forEach((tier, n) =>
      this.names.children[n].classList.toggle("current", tier.name === chosen?.tier),
    );
  }

  /** Keeps the playhead moving, and in view, for as long as this timeline is on the page. */
  follow() {
    const now = position();
    this.playhead.hidden = now?.utterance !== this.id;
    if (now && !this.playhead.hidden) {
      if (now.time > this.view.end && now.time < this.view.end + 0.2)
        this.look(now.time - MARGIN, this.seconds);
      this.playhead.style.left = `${(100 * (now.time - this.view.start)) / this.seconds}%`;
    }
    if (this.element.isConnected) requestAnimationFrame(() => this.follow());
  }
}
