// The units: what each sounds like.

import { get } from "./api.js";
import { play } from "./audio.js";
import { button, counted, fill, h } from "./dom.js";
import { utteranceAddress } from "./examples.js";

/** @returns {Page} */
export function units() {
  const element = h("section", "detail wide");

  /** @param {Answers["units"][0]} unit */
  function card({ label, count, seconds, description: [symbols = "", features = ""], examples }) {
    const [likeliest, ...others] = symbols.split(" ");
    const buttons = examples.map((at, n) => {
      /** @type {HTMLElement} */
      const own = button(String(n + 1), () => play([at], () => own), { className: "round" });
      return own;
    });
    return h(
      "article",
      "unit",
      h(
        "h2",
        {},
        likeliest ? h("span", { className: "guess", title: "A guess" }, `≈ ${likeliest}`) : label,
        h("small", {}, likeliest && label),
      ),
      likeliest &&
        h(
          "p",
          "guess",
          others.length > 0 && `or ${others.join(" ")}`,
          others.length > 0 && h("br"),
          features,
        ),
      h(
        "small",
        {},
        `${counted(count, "time")} · ${Math.round(1000 * seconds)} ms · `,
        h("a", { href: utteranceAddress(examples[0]) }, "see one"),
      ),
      h(
        "div",
        "chips",
        button(`Play all of ${label}`, () => play(examples, (n) => buttons[n]), {
          icon: "play",
          bare: true,
          className: "round main",
        }),
        ...buttons,
      ),
    );
  }

  async function refresh() {
    const all = await get("units");
    const guessed = all.some((unit) => unit.description.length);
    const lead = all.length
      ? `Sounds that the machine tells apart. They need not be phonemes.${guessed ? " The IPA is its guess." : ""}`
      : "There are no units yet. Choose Learn and export to find them.";
    fill(element, h("p", "lead", lead), h("div", "cards", ...all.map(card)));
  }

  return { element, refresh };
}
