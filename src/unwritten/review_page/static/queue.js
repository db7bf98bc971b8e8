// The queue: one question after another, the most instructive first, with no need of a mouse.

import { get, save, settings } from "./api.js";
import { load } from "./audio.js";
import { address, button, choice, counted, fill, h, quoting } from "./dom.js";
import { Editor } from "./editor.js";

const BATCH = 30;
const SECONDS_SHOWN = 2.6;
/** Anything shorter is first played with what is around it. */
const AUDIBLE = 0.12;
const ASKED = {
  word: "Is this one whole word?",
  alignment: "Is this word in the right place?",
  draft: "Is this draft right?",
  conflict: "Do these corrections still hold?",
};
const HOW = {
  word: "If not, move its edges until it is. Then confirm.",
  alignment: "If not, move its edges. Then confirm.",
  draft: "Mend the transcription, and press Enter.",
  conflict: "",
};
/** @type {Record<string, string>} */
const CAUSES = {
  recut: "Their utterance has been split or merged since.",
  "new sound": "The recording has been changed since, so their times may be off.",
  "new text": "Your own files have since got another text for this.",
};

/** For as long as this tab is open. */
const skipped = new Set();
let answered = 0;

/** @param {Question} question */
const keyOf = ({ kind, at, corrections }) => [kind, at.utterance, at.start, corrections].join(" ");

/** @param {URLSearchParams} given @returns {Page} */
export function queue(given) {
  /** @type {Question[]} */
  let waiting = [];
  /** @type {{question: Question, saved: boolean}[]} */
  const past = [];
  /** @type {{question: Question, editor: Editor} | null} */
  let now = null;
  let moving = false;
  /** @type {Record<string, string>} */
  const kinds = { "": "All questions", conflict: "Conflicts" };
  for (const [tier, kind, name] of [
    ["words", "word", "Words"],
    ["aligned-words", "alignment", "Alignments"],
    ["transcription", "draft", "Drafts"],
  ]) {
    if (settings.tiers.includes(tier)) kinds[kind] = name;
  }
  const kind = choice(
    "Ask about",
    kinds,
    () => (location.hash = address("queue", { kind: kind.value })),
  );
  kind.value = given.get("kind") ?? "";
  const element = h("section", "detail wide queue");

  /** @param {Question} [question] by default the next */
  async function ask(question) {
    moving = true;
    try {
      if (!question && !waiting.length) {
        const batch = await get("queue", { kind: kind.value, count: BATCH + skipped.size });
        waiting = batch.filter((one) => !skipped.has(keyOf(one)));
      }
      question ??= waiting.shift();
      now = null;
      if (question) return await show(question);
      fill(element, h("div", "head", h("h2", {}, "Nothing is left to ask."), kind));
    } finally {
      moving = false;
    }
  }

  /** @param {Question} question */
  async function show(question) {
    const { at, tier } = question;
    const editor = new Editor(at.utterance);
    const whole = question.kind === "draft" || question.kind === "conflict";
    now = { question, editor };
    await editor.timeline.open(at, whole ? undefined : SECONDS_SHOWN);
    const conflict = question.kind === "conflict";
    const why = conflict ? CAUSES[question.why] : `${HOW[question.kind]} ${question.why}`;
    fill(
      element,
      h(
        "div",
        "head",
        h("div", {}, h("h2", {}, ASKED[question.kind]), h("small", {}, why)),
        answered > 0 && h("small", "answered", `${counted(answered, "answer")}`),
        button(conflict ? "Keep" : "Confirm", () => answer(true), {
          icon: "yes",
          className: "main",
        }),
        conflict && button("Give up", () => answer(false), { icon: "no" }),
        button("Skip", skip, { icon: "next" }),
        kind,
      ),
      question.descriptions &&
        h("ul", "conflicts", ...question.descriptions.map((one) => h("li", {}, quoting(one)))),
      editor.element,
    );
    // As it is now: confirming the old guess would override an answer that has moved it since.
    const word = editor.timeline.spanAt(tier, (at.start + at.end) / 2) ?? at;
    if (!whole) editor.chooseSpan(tier, word);
    if (question.kind === "draft")
      editor.transcribed = () => void (now?.editor === editor && goOn(true));
    if (waiting[0]) load(waiting[0].at);
    editor.listen(editor.at.end - editor.at.start < AUDIBLE);
  }

  /** @param {boolean} yes */
  async function answer(yes) {
    if (!now || moving) return;
    const { question, editor } = now;
    if (question.kind === "draft") {
      const { saved, changed } = editor.transcription;
      return saved && !changed ? goOn(true) : editor.transcription.submit();
    }
    moving = true;
    try {
      const { corrections, tier, at } = question;
      const { chosen } = editor.timeline;
      // A stretch that was drawn afresh on the sound is still the answer about this word.
      if (chosen && !chosen.tier)
        Object.assign(chosen, {
          tier,
          span: editor.timeline.spanAt(tier, (at.start + at.end) / 2),
        });
      if (!(await (corrections ? save({ do: "settle", corrections, keep: yes }) : editor.mark())))
        return;
    } finally {
      moving = false;
    }
    return goOn(true);
  }

  /** @param {boolean} saved */
  function goOn(saved) {
    if (now) past.push({ question: now.question, saved });
    answered += Number(saved);
    return ask();
  }

  function skip() {
    if (!now || moving) return;
    skipped.add(keyOf(now.question));
    return goOn(false);
  }

  async function back() {
    const before = moving ? undefined : past.pop();
    if (!before) return;
    if (now) waiting.unshift(now.question);
    skipped.delete(keyOf(before.question));
    answered -= Number(before.saved);
    return ask(before.question);
  }

  return {
    element,
    refresh: async () => (moving ? null : now ? now.editor.timeline.refresh() : ask()),
    // If nothing has been done to this question, what was undone is the answer to the last.
    undone: async () => past.at(-1)?.saved && !now?.editor.edited && back(),
    get keys() {
      return /** @type {Binding[]} */ ([
        [["Enter"], "confirm", () => answer(true)],
        [["P", "N"], "back, skip", (key) => (key === "N" ? skip() : back())],
        ...(now?.question.kind === "conflict" ? [[["X"], "give up", () => answer(false)]] : []),
        ...(now?.editor.keys ?? []),
      ]);
    },
  };
}
