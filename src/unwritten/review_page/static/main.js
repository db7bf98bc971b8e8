// The frame around the screens: the header, the address, and keeping up with the project.

import { Refusal, events, get, isSaving, settings, undo } from "./api.js";
import { stop } from "./audio.js";
import { fill, h, notify, part } from "./dom.js";
import { history } from "./history.js";
import { bind } from "./keys.js";
import { lexicon } from "./lexicon.js";
import { queue } from "./queue.js";
import { search } from "./search.js";
import { speaker } from "./speaker.js";
import { showTask, tasks } from "./tasks.js";
import { units } from "./units.js";
import { utterances } from "./utterances.js";

/** @type {Record<string, [string, (given: URLSearchParams) => Page]>} */
const SCREENS = {
  lexicon: ["Lexicon", lexicon],
  queue: ["Queue", queue],
  utterances: ["Utterances", utterances],
  search: ["Search", search],
  units: ["Units", units],
  speaker: ["Speaker", speaker],
  history: ["History", history],
  tasks: ["Learn and export", tasks],
};
const POLL_MS = 1000;

const conflicts = h("small", { className: "badge", title: "Conflicts", hidden: true });
/** @type {Page} */
let page;
let revision = 0;
let failing = false;
let returned = true;

/** @type {Binding[]} */
const everywhere = [
  [["Ctrl+Z"], "undo", async () => (await undo()) && page.undone?.()],
  [["Ctrl+Shift+Z", "Ctrl+Y"], "", () => undo(true)],
  [["Escape"], "", () => (stop(), (part("#notice").hidden = true))],
  [[..."12345678"], "", (key) => (location.hash = Object.keys(SCREENS)[Number(key) - 1])],
];

async function open() {
  const [asked, values] = location.hash.slice(1).split("?");
  const home = settings.tiers.includes("words") ? "lexicon" : "utterances";
  const name = Object.hasOwn(SCREENS, asked) ? asked : home;
  stop();
  document.body.dataset.screen = name;
  for (const link of part("nav").querySelectorAll("a"))
    link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  const own = (page = SCREENS[name][1](new URLSearchParams(values)));
  fill(part("main"), page.element);
  bind(() => [...(own.keys ?? []), ...everywhere]);
  await page.refresh();
}

/** Follows what any tab or command has saved. @param {boolean} [returned] from another window */
async function keepUp(returned = false) {
  const state = await get("state", { returned: String(returned) });
  Object.assign(conflicts, { hidden: !state.conflicts, textContent: state.conflicts });
  showTask(state.search ?? state.task);
  if (state.revision <= revision) return;
  revision = state.revision;
  await page.refresh();
}

async function poll() {
  if (!document.hidden) {
    await keepUp(returned).then(
      () => (failing = false),
      (error) => void (failing || report(error), (failing = true)),
    );
    returned = false;
  }
  setTimeout(poll, POLL_MS);
}

/** @param {unknown} error */
function report(error) {
  notify(error instanceof Refusal ? error.message : `Something went wrong: ${error}`, true);
}

/** @param {Answers["project"]} project */
function drawHeader(project) {
  const { languages, tiers } = project;
  const language = languages.find((tag) => tag === localStorage.language) ?? languages[0];
  Object.assign(settings, { languages, language, tiers, who: project.who });
  document.title = `${project.name} · unwritten`;
  fill(part("#name"), project.name);
  const links = Object.entries(SCREENS).map(([name, [title]], n) =>
    h(
      "a",
      { href: `#${name}`, title: `Key ${n + 1}`, onclick: () => part("nav :focus")?.blur() },
      title,
      name === "queue" && conflicts,
    ),
  );
  fill(part("nav"), ...links);
  const select = /** @type {HTMLSelectElement} */ (part("#language"));
  fill(select, ...languages.map((tag) => h("option", { selected: tag === language }, tag)));
  select.hidden = languages.length < 2;
  select.onchange = () => (
    (localStorage.language = settings.language = select.value),
    select.blur(),
    open()
  );
  const who = /** @type {HTMLInputElement} */ (part("#who"));
  who.value = project.who;
  who.oninput = () => (settings.who = who.value);
}

addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof Refusal) event.preventDefault();
  report(event.reason);
});
addEventListener("focus", () => (returned = true));
addEventListener("beforeunload", (event) => {
  if (isSaving() || document.querySelector(".unsaved")) event.preventDefault();
});

get("project").then((project) => {
  revision = project.revision;
  drawHeader(project);
  addEventListener("hashchange", open);
  events.addEventListener("changed", () => keepUp().catch(() => {}));
  open().finally(() => setTimeout(poll, POLL_MS));
});
