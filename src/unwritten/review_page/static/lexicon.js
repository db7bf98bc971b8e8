// The lexicon: a list to sort and filter, beside the chosen entry.

import { get, latest } from "./api.js";
import { button, choice, counted, fill, filterBox, h, icon, meter, remember } from "./dom.js";
import { EntryPane, glossOf, headword } from "./entry.js";

const AT_ONCE = 60;
/** Kept while other screens are visited. */
const asked = { text: "", status: "", order: "confidence", count: AT_ONCE };

/** @param {URLSearchParams} given @returns {Page} */
export function lexicon(given) {
  /** @type {Entry[]} */
  let entries = [];
  /** @type {EntryPane | null} */
  let pane = null;
  /** Where the chosen entry was, should a decision take it off the list. */
  let place = 0;
  const only = latest();

  const ask = () => {
    Object.assign(asked, {
      text: filter.value,
      status: status.value,
      order: order.value,
      count: AT_ONCE,
    });
    list.scrollTop = 0;
    return drawList();
  };
  const filter = filterBox("Filter by spelling, gloss or id", ask);
  const statuses = {
    "": "Not rejected",
    guess: "To review",
    accepted: "Accepted",
    rejected: "Rejected",
  };
  const orders = {
    confidence: "Surest first",
    count: "Most heard",
    spelling: "By spelling",
    gloss: "By gloss",
  };
  const [status, order] = [choice("Show", statuses, ask), choice("Order", orders, ask)];
  [filter.value, status.value, order.value] = [asked.text, asked.status, asked.order];
  const [list, tally, detail] = [h("ol", "list"), h("small", "tally"), h("section", "detail")];

  async function drawList() {
    const answer = await only(get("entries", asked));
    if (!answer) return;
    entries = answer.entries;
    tally.textContent = `${counted(answer.found, "entry", "entries")} · ${answer.statuses.accepted ?? 0} accepted`;
    const more = answer.found > entries.length && h("li", "more", button("Show more", showMore));
    fill(list, ...entries.map(row), more);
    if (!Object.keys(answer.statuses).length && !pane) {
      fill(
        detail,
        h("p", "empty", "There are no entries yet. Choose Learn and export to find words."),
      );
    }
    if (!pane && entries.length) await show(entries[0].id);
  }

  function showMore() {
    asked.count += 2 * AT_ONCE;
    return drawList();
  }

  /** @param {Entry} entry */
  function row(entry) {
    const item = h(
      "li",
      `${entry.status} ${entry.id === pane?.id ? "current" : ""}`,
      h(
        "span",
        "state",
        entry.status !== "guess" && icon(entry.status === "accepted" ? "yes" : "no"),
      ),
      headword(entry),
      glossOf(entry),
      h("small", {}, `${entry.count}×`),
      meter(entry.confidence, "Confidence"),
    );
    item.onclick = () => show(entry.id, true);
    return item;
  }

  /** @param {string} id @param {boolean} [aloud] */
  async function show(id, aloud = false) {
    const own = (pane = new EntryPane(id, show));
    remember("lexicon", { id });
    place = Math.max(
      0,
      entries.findIndex((entry) => entry.id === id),
    );
    entries.forEach((entry, n) => list.children[n].classList.toggle("current", entry.id === id));
    list.querySelector(".current")?.scrollIntoView({ block: "nearest" });
    await own.refresh();
    if (own !== pane) return;
    fill(detail, own.element).scrollTop = 0;
    if (aloud) own.examples.listen(0);
  }

  /** @param {number} by */
  function step(by) {
    const listed = entries.some((entry) => entry.id === pane?.id);
    const from = listed
      ? entries.findIndex((entry) => entry.id === pane?.id)
      : place - (by > 0 ? 1 : 0);
    if (from + 10 > asked.count) showMore();
    return entries[from + by] && show(entries[from + by].id, true);
  }

  /** @param {string} key */
  function decideAndGoOn(key) {
    const status = key === "A" ? "accepted" : "rejected";
    if (pane?.entry?.status !== status) pane?.decide(status);
    return step(1);
  }

  const first = given.get("id");
  return {
    element: h(
      "div",
      "split",
      h("aside", {}, h("div", "filters", filter, status, order), tally, list),
      detail,
    ),
    refresh: () => Promise.all([pane ? pane.refresh() : first && show(first), drawList()]),
    get keys() {
      return /** @type {Binding[]} */ ([
        [["↑", "↓"], "entry", (key) => step(key === "↓" ? 1 : -1)],
        ...(pane?.examples.keys ?? []),
        [["A", "R"], "accept, reject entry", (key, held) => held || decideAndGoOn(key)],
        [
          ["S", "G"],
          "spelling, gloss",
          (key) => (key === "S" ? pane?.spelling : pane?.gloss)?.focus(),
        ],
        [["X"], "pick", () => pane?.examples.pick(pane.examples.current)],
        [["Shift+X"], "", () => pane?.split()],
        [["M"], "", () => pane?.other.focus()],
        [["/"], "filter", () => filter.focus()],
      ]);
    },
  };
}
