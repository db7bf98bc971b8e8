// Search by sound, spelling or translation word. Each answer on a hit sharpens the next search.

import { get, latest, post, save, settings } from "./api.js";
import { play } from "./audio.js";
import { address, button, choice, clock, counted, fill, h, text } from "./dom.js";
import { glossOf, headword } from "./entry.js";
import { Examples } from "./examples.js";

const HITS = 25;

/** @param {URLSearchParams} given @returns {Page} */
export function search(given) {
  const [utterance, spelled, translation] = ["utterance", "text", "translation"].map((name) =>
    given.get(name),
  );
  const clip = utterance
    ? { utterance, start: Number(given.get("start")), end: Number(given.get("end")) }
    : null;
  let entry = given.get("entry") ?? "";
  /** Whether the query itself is part of the entry yet. */
  let tied = !!entry;
  let confirmed = 0;
  let searched = false;
  /** @type {Promise<unknown>} */
  let judging = Promise.resolve();
  const only = latest();

  const kind = choice("Search by", { text: "Spelling", translation: "Translation word" }, () =>
    input.focus(),
  );
  const spellings = settings.tiers.some((tier) =>
    ["aligned-words", "transcription"].includes(tier),
  );
  kind.value = spelled || (spellings && !translation) ? "text" : "translation";
  const input = h("input", {
    type: "search",
    dir: "auto",
    ariaLabel: "Word",
    placeholder: "A word",
    value: spelled ?? translation ?? "",
  });
  const submit = () => {
    const wanted = address("search", { [kind.value]: input.value.trim() });
    if (input.value.trim()) return location.hash === wanted ? find() : (location.hash = wanted);
  };
  input.onkeydown = (event) => void (event.key === "Enter" && !event.isComposing && submit());
  const [about, status] = [h("div", "bar"), h("p", "empty")];
  // The first answer makes the entry, which the second has to wait for.
  const hits = new Examples(
    (at, yes) => (judging = judging.catch(() => {}).then(() => judge(at, yes))),
  );

  /** @param {Stretch} at @param {boolean} yes */
  async function judge(at, yes) {
    /** @type {Step[]} */
    const steps = [{ do: yes ? "confirm" : "deny", entry, at }];
    if (yes && !tied) {
      if (clip) steps.unshift({ do: "confirm", entry, at: clip });
      else
        steps.push({
          do: "write",
          entry,
          language: spelled ? null : settings.language,
          text: spelled ?? translation ?? "",
          seen: "",
        });
    }
    entry = (await save(...steps)).entry || entry;
    tied ||= yes;
    await drawAbout();
  }

  async function drawAbout() {
    const own = tied ? await get("entry", { id: entry, count: 500 }).catch(() => null) : null;
    confirmed = own?.confirmed ?? 0;
    fill(
      about,
      clip &&
        button(`${clock(clip.start)}–${clock(clip.end)}`, () => play([clip]), { icon: "play" }),
      h(
        "h3",
        {},
        own &&
          h("a", { href: address("lexicon", { id: own.id }) }, headword(own), " ", glossOf(own)),
        h(
          "small",
          {},
          own
            ? counted(confirmed, "confirmed example")
            : "The hits that you confirm become a new entry.",
        ),
      ),
      button("Play all", () => hits.playAll(), { icon: "play" }),
      button("Search again", find, { icon: "search", className: "main" }),
    );
  }

  async function find() {
    searched = true;
    await judging.catch(() => {});
    hits.clear();
    fill(status, "Searching…");
    try {
      const found = await only(
        post("search", { clip, text: spelled, translation, entry, top: HITS + confirmed }),
      );
      if (!found) return;
      tied ||= !entry && !!found.entry;
      entry = found.entry;
      hits.glosses = translation ? [translation.toLowerCase()] : [];
      // What is still to be judged comes first.
      hits.show(found.hits.sort((a, b) => Number(a.confirmed) - Number(b.confirmed)));
      fill(
        status,
        !found.hits.length && "Nothing was found.",
        ...found.problems.map((one) => text("problem", one)),
      );
      await drawAbout();
    } catch (error) {
      fill(status, text("problem", /** @type {Error} */ (error).message));
    }
  }

  return {
    element: h(
      "section",
      "detail search",
      h("div", "bar query", kind, input, button("Search", submit, { icon: "search" })),
      about,
      status,
      hits.element,
    ),
    async refresh() {
      if (searched) return;
      if (clip || spelled || translation || entry) return find();
      fill(
        status,
        "Type a word. To search by sound, drag across it in an utterance, and choose Search.",
      );
      input.focus();
    },
    undone: find,
    keys: [
      ...hits.keys,
      [["↑", "↓"], "", (key) => hits.listen(hits.current + (key === "↓" ? 1 : -1))],
      [["R"], "search again", () => searched && find()],
      [["/"], "new word", () => (input.focus(), input.select())],
    ],
  };
}
