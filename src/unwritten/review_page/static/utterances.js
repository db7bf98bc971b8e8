// The utterances: a list to filter, beside the editor of the chosen one.

import { get, latest, translationOf } from "./api.js";
import { button, clock, counted, fill, filterBox, h, icon, remember, text } from "./dom.js";
import { Editor } from "./editor.js";

const AT_ONCE = 100;
/** Kept while other screens are visited. */
const last = { id: "", text: "" };

/** @param {URLSearchParams} given @returns {Page} */
export function utterances(given) {
  /** @type {Answers["utterances"]} */
  let listed = { first: 0, found: 0, utterances: [] };
  /** @type {Editor | null} */
  let editor = null;
  const only = latest();
  const filter = filterBox("Filter", () => ((last.text = filter.value), drawList({ first: 0 })));
  filter.value = last.text = given.has("id") ? "" : last.text;
  const [list, tally, detail] = [
    h("ol", "list lines"),
    h("small", "tally"),
    h("section", "detail wide"),
  ];

  /** @param {{first: number} | {around: string}} from */
  async function drawList(from) {
    const answer = await only(get("utterances", { text: filter.value, count: AT_ONCE, ...from }));
    if (!answer) return;
    const { first, found } = (listed = answer);
    /** @type {(label: string, to: number) => HTMLElement} */
    const turn = (label, to) =>
      h(
        "li",
        "more",
        button(label, () => drawList({ first: to }).then(() => (list.scrollTop = 0))),
      );
    tally.textContent = counted(found, "utterance");
    fill(
      list,
      first > 0 && turn("Earlier", Math.max(0, first - AT_ONCE)),
      ...answer.utterances.map(row),
      first + AT_ONCE < found && turn("Later", first + AT_ONCE),
    );
    markCurrent("around" in from);
  }

  /** @param {Answers["utterances"]["utterances"][0]} one */
  function row(one) {
    const item = h(
      "li",
      { title: one.id, onclick: () => show(one.id) },
      text("", translationOf(one.translations) || one.transcription || one.id),
      h(
        "small",
        {},
        one.touched && icon("yes"),
        one.speaker && text("", one.speaker),
        one.speaker && " ·",
        ` ${clock(one.seconds, 1)}${one.seconds < 60 ? " s" : ""}`,
      ),
    );
    item.dataset.id = one.id;
    return item;
  }

  /** @param {boolean} scroll */
  function markCurrent(scroll) {
    for (const item of list.querySelectorAll("li"))
      item.classList.toggle("current", item.dataset.id === editor?.id);
    if (scroll) list.querySelector(".current")?.scrollIntoView({ block: "nearest" });
  }

  /** @param {string} id @param {{start: number, end: number}} [at] */
  async function show(id, at) {
    const own = (editor = new Editor(id));
    markCurrent(true);
    await own.timeline.open(at);
    if (own !== editor) return;
    remember("utterances", { id: (last.id = id) });
    const { recording, speaker } = own.timeline.utterance ?? {};
    const about = h(
      "small",
      { title: recording },
      text("", id),
      speaker && " · ",
      speaker && text("", speaker),
    );
    fill(detail, about, own.element);
    if (at) own.chooseSpan(own.timeline.utterance?.tiers[0]?.name ?? "words", at);
  }

  /** @param {number} by */
  async function step(by) {
    const next = () =>
      listed.utterances[listed.utterances.findIndex((one) => one.id === editor?.id) + by];
    if (!next() && editor) await drawList({ around: editor.id });
    if (next()) await show(next().id).then(() => editor?.listen());
  }

  async function refresh() {
    if (editor) return Promise.all([editor.timeline.refresh(), drawList({ first: listed.first })]);
    const id = given.get("id") ?? last.id;
    last.id = ""; // Should it be gone, the next visit starts afresh.
    const at = given.has("start")
      ? { start: Number(given.get("start")), end: Number(given.get("end")) }
      : undefined;
    if (id) return Promise.all([show(id, at), drawList({ around: id })]);
    await drawList({ first: 0 });
    return listed.utterances[0] && show(listed.utterances[0].id);
  }

  return {
    element: h(
      "div",
      "split narrow",
      h("aside", {}, h("div", "filters", filter), tally, list),
      detail,
    ),
    refresh,
    get keys() {
      return /** @type {Binding[]} */ ([
        [["P", "N"], "previous, next", (key) => step(key === "N" ? 1 : -1)],
        ...(editor?.keys ?? []),
      ]);
    },
  };
}
