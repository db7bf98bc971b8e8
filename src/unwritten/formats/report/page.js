"use strict";
let context, source;

// Web Audio, unlike an audio element, starts and stops on the very sample.
async function play(button) {
  context ??= new AudioContext();
  const { clip, seconds } = button.closest("[data-clip]").dataset;
  const { left, width } = button.dataset;
  const bytes = Uint8Array.from(atob(clip), (character) => character.charCodeAt(0));
  const buffer = await context.decodeAudioData(bytes.buffer);
  source?.stop();
  source = new AudioBufferSourceNode(context, { buffer });
  source.connect(context.destination);
  source.onended = () => button.classList.remove("playing");
  button.classList.add("playing");
  if (width) source.start(0, (seconds * left) / 100, (seconds * width) / 100);
  else source.start();
}

document.addEventListener("click", (event) => {
  const button = event.target.closest(".play, .words > button");
  if (button) play(button);
});

function makeLexiconSearchable(body) {
  const PAGE = 40;
  const [filter, language, order, matches, more] = ["filter", "language", "order", "matches", "more"]
    .map((id) => document.getElementById(id));
  const plain = (text) => text.normalize("NFD").replace(/\p{Diacritic}/gu, "").toLowerCase();
  const spaced = (text) => text.trim().split(/\s+/).join(" ");
  const entries = [...body.rows].map((row) => ({
    row,
    // Spaces at the ends let u1 match u1 and not u12.
    names: ` ${row.cells[0].textContent.trim()} ${spaced(row.cells[1].textContent)} `,
    glosses: [...row.querySelectorAll(".ranked")],
  }));
  let limit = PAGE;

  function show() {
    const query = spaced(plain(filter.value));
    const isGlossed = (entry) =>
      [...(entry.glosses[language.selectedIndex]?.querySelectorAll("bdi") ?? [])]
        .some((gloss) => plain(gloss.textContent).includes(query));
    const found = entries
      .filter((entry) => !query || entry.names.includes(` ${query} `) || isGlossed(entry))
      .sort((a, b) => b.row.dataset[order.value] - a.row.dataset[order.value]);
    const shown = found.slice(0, limit);
    for (const entry of shown) {
      entry.glosses.forEach((list, index) => (list.hidden = index !== language.selectedIndex));
    }
    body.replaceChildren(...shown.map((entry) => entry.row));
    matches.value = `${shown.length} of ${found.length.toLocaleString("en")} shown`;
    more.hidden = found.length <= limit;
  }

  for (const control of [filter, language, order]) {
    control.addEventListener("input", () => {
      limit = PAGE;
      show();
    });
  }
  more.addEventListener("click", () => {
    limit *= 3;
    show();
  });
  document.querySelector(".controls").hidden = false;
  show();
}

const lexicon = document.querySelector("#entries tbody");
if (lexicon) makeLexiconSearchable(lexicon);
