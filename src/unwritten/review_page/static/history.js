// Every correction, with who made it and when. Any can be undone, and done again.

import { get, setUndone } from "./api.js";
import { button, fill, h, quoting, text } from "./dom.js";
import { utteranceAddress } from "./examples.js";

/** @returns {Page} */
export function history() {
  let count = 100;
  const element = h("section", "detail");

  /** @param {Answers["history"][0]} action */
  function row({ id, imported, who, when, undone, descriptions, more, recording, at }) {
    const time = new Date(when).toLocaleString(undefined, {
      dateStyle: "medium",
      timeStyle: "short",
    });
    const where = at
      ? h("a", { href: utteranceAddress(at) }, text("", at.utterance))
      : text("", `${recording}, which is not in the project now`);
    return h(
      "li",
      undone ? "undone" : "",
      h(
        "div",
        {},
        ...descriptions.map((one) => h("p", {}, quoting(one))),
        more > 0 && h("p", {}, `and ${more} more`),
        h("small", {}, text("", who), ` · ${time} · `, imported && "imported · ", where),
      ),
      button(undone ? "Redo" : "Undo", () => setUndone(id, !undone), {
        icon: undone ? undefined : "undo",
      }),
    );
  }

  async function refresh() {
    const actions = await get("history", { count });
    fill(
      element,
      !actions.length && h("p", "empty", "Nothing has been corrected yet."),
      h("ol", "history", ...actions.map(row)),
      actions.length === count &&
        h(
          "div",
          "more",
          button("Show more", () => ((count += 200), refresh())),
        ),
    );
  }

  return { element, refresh };
}
