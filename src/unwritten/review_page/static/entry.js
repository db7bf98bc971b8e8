// One entry: its spelling and gloss, its examples, and the entries that it may be one with.

import { Refusal, get, latest, save, settings } from "./api.js";
import { play } from "./audio.js";
import { address, button, counted, fill, filterBox, h, notify, text } from "./dom.js";
import { Examples } from "./examples.js";
import { Field } from "./field.js";

const AT_FIRST = 30;

/** What to call it: as typed, or else as the machine guesses, in italics. @param {Entry} entry */
export function headword(entry) {
  if (entry.spelling) return text("word", entry.spelling);
  const guess = entry.guessedSpelling || (entry.ipa && `[${entry.ipa}]`);
  return guess ? text("word guess", guess) : text("word units", entry.form || entry.id);
}

/** @param {Entry} entry */
export function glossOf(entry) {
  const best = entry.glosses.find((g) => g.language === settings.language) ?? entry.glosses[0];
  return text(best?.typed ? "gloss" : "gloss guess", best?.text);
}

export class EntryPane {
  /** @param {string} id @param {(id: string) => unknown} go shows another entry */
  constructor(id, go) {
    this.id = id;
    this.go = go;
    this.count = AT_FIRST;
    /** @type {Answers["entry"] | null} */
    this.entry = null;
    this.only = { entry: latest(), others: latest() };
    /** @type {(label: string, language: string | null) => Field} */
    const field = (label, language) =>
      new Field(label, (text, seen) => save({ do: "write", entry: this.id, language, text, seen }));
    this.spelling = field("Spelling", null);
    this.gloss = field(
      settings.language === "und" ? "Gloss" : `Gloss (${settings.language})`,
      settings.language,
    );
    this.examples = new Examples(
      (at, yes) => save({ do: yes ? "confirm" : "deny", entry: this.id, at }),
      () => this.drawTools(),
    );
    this.other = filterBox("Find an entry to merge with", () => this.drawOthers());
    this.parts = {
      head: h("div", "head"),
      guesses: h("div", "chips"),
      tools: h("div", "bar"),
      more: h("div", "more"),
      others: h("ul", "others"),
    };
    const { head, guesses, tools, more, others } = this.parts;
    this.element = h(
      "article",
      "entry",
      head,
      h("div", "fields", this.spelling.element, this.gloss.element),
      guesses,
      tools,
      this.examples.element,
      more,
      h("div", "bar", h("h3", {}, "Maybe the same word"), this.other),
      others,
    );
  }

  async refresh() {
    const entry = await this.only
      .entry(get("entry", { id: this.id, count: this.count }))
      .catch((error) => {
        if (!(error instanceof Refusal)) throw error;
        fill(this.parts.head, h("p", "empty", error.message));
      });
    if (!entry) return;
    Object.assign(this, { entry, id: entry.id });
    const glosses = entry.glosses.filter((gloss) => gloss.language === settings.language);
    this.spelling.show(entry.spelling, { hint: entry.guessedSpelling });
    this.gloss.show(glosses.find((gloss) => gloss.typed)?.text ?? "");
    this.examples.glosses = glosses.slice(0, 1).map((gloss) => gloss.text.toLowerCase());
    this.examples.show(entry.examples);
    this.drawHead(entry);
    this.drawGuesses(glosses.filter((gloss) => !gloss.typed).slice(0, 5));
    this.drawTools();
    await this.drawOthers();
  }

  /** @param {Entry} entry */
  drawHead(entry) {
    const facts = [
      entry.id,
      `heard ${counted(entry.count, "time")}`,
      entry.speakers && counted(entry.speakers, "speaker"),
      `confidence ${entry.confidence.toFixed(2)}`,
      (entry.spelling || entry.guessedSpelling) && entry.ipa && `about [${entry.ipa}]`,
      (entry.spelling || entry.guessedSpelling || entry.ipa) && entry.form,
    ];
    fill(
      this.parts.head,
      h(
        "div",
        {},
        h("h2", {}, headword(entry), " ", glossOf(entry)),
        h("small", {}, facts.filter(Boolean).join(" · ")),
      ),
      button("Accept", () => this.decide("accepted"), {
        icon: "yes",
        className: "yes",
        pressed: entry.status === "accepted",
      }),
      button("Reject", () => this.decide("rejected"), {
        icon: "no",
        className: "no",
        pressed: entry.status === "rejected",
      }),
    );
  }

  /** @param {Gloss[]} guesses */
  drawGuesses(guesses) {
    const chips = guesses.map((gloss) => {
      const take = () => {
        this.gloss.input.value = gloss.text;
        return this.gloss.submit();
      };
      const chip = button("", take, { className: "chip" });
      chip.title = "Take this gloss";
      return fill(chip, text("", gloss.text), h("small", {}, gloss.confidence.toFixed(2)));
    });
    fill(this.parts.guesses, chips.length > 0 && h("small", {}, "Guessed glosses"), ...chips);
  }

  drawTools() {
    const { entry, examples } = this;
    if (!entry) return;
    const picked = examples.picked.length;
    const search = () => (location.hash = address("search", { entry: this.id }));
    const more = () => ((this.count += 100), this.refresh());
    fill(
      this.parts.tools,
      h(
        "h3",
        {},
        "Examples",
        entry.confirmed > 0 && h("small", {}, `${entry.confirmed} confirmed`),
      ),
      picked > 0 && button(`Split off ${counted(picked, "example")}`, () => this.split()),
      button("Play all", () => examples.playAll(), { icon: "play" }),
      button("Find more", search, { icon: "search" }),
    );
    fill(
      this.parts.more,
      entry.count > this.count && button(`Show more of the ${entry.count}`, more),
    );
  }

  async drawOthers() {
    const wanted = this.other.value.trim();
    const answer = await this.only.others(
      wanted
        ? get("entries", { text: wanted, count: 8 }).then((found) => found.entries)
        : Promise.resolve(this.entry?.similar ?? []),
    );
    if (!answer) return;
    const rows = answer
      .filter((other) => other.id !== this.id)
      .map((other) => {
        const both = [this.entry?.best, other.best].flatMap((at) => (at ? [at] : []));
        return h(
          "li",
          {},
          button("Play one of each", () => play(both), {
            icon: "play",
            bare: true,
            className: "round",
          }),
          h("a", { href: address("lexicon", { id: other.id }) }, headword(other)),
          glossOf(other),
          h("small", {}, `${other.id} · ${other.count}×`),
          button("Merge", () => save({ do: "merge", entry: other.id, into: this.id })),
        );
      });
    fill(
      this.parts.others,
      ...rows,
      !rows.length && h("li", "empty", "No other entry is like it."),
    );
  }

  /** Deciding the same again takes it back. @param {Status} status */
  decide(status) {
    const again = this.entry?.status === status;
    return save({ do: "status", entry: this.id, status: again ? "guess" : status });
  }

  async split() {
    const examples = this.examples.picked;
    if (!examples.length) return notify("First pick the examples that are another word.");
    const { entry } = await save({ do: "split", entry: this.id, examples });
    notify(`They are now the entry ${entry}.`);
    this.go(entry);
  }
}
