// A line of text that is saved on Enter or on leaving it, and that no refresh takes away.

import { h } from "./dom.js";

export class Field {
  /**
   * @param {string} label
   * @param {(text: string, seen: string) => Promise<unknown>} save
   */
  constructor(label, save) {
    this.save = save;
    /** What the project has, as far as this person has been told. */
    this.saved = "";
    /** What stood here before they typed: that, or a draft. */
    this.offered = "";
    /** @type {[string, string, string]} */
    this.latest = ["", "", ""];
    this.input = h("textarea", { rows: 1, dir: "auto", spellcheck: false, ariaLabel: label });
    this.element = h("label", "field", h("span", {}, label), this.input);
    this.input.oninput = () => this.input.classList.toggle("unsaved", this.changed);
    this.input.onblur = () => void (this.changed && !this.refused && this.submit());
    this.input.onkeydown = (event) => {
      if (event.isComposing) return;
      if (event.key === "Escape") this.reset();
      if (event.key !== "Enter") return;
      event.preventDefault();
      this.submit();
      this.input.blur();
    };
    this.busy = false;
    /** They have typed on, and left, while a save was waiting for another command. */
    this.again = false;
    /** After a failure, only Enter tries again. */
    this.refused = false;
  }

  get changed() {
    return this.input.value !== this.offered;
  }

  /** Enter on a draft takes it as it is. @returns {Promise<void>} */
  async submit() {
    const typed = this.input.value;
    if (this.busy) return void (this.again = this.changed);
    if (typed.trim() === this.saved) return this.reset();
    Object.assign(this, { busy: true, again: false, refused: false });
    try {
      await this.save(typed.trim(), this.saved);
      this.saved = typed.trim();
      this.latest[0] = this.saved;
      this.offered = typed;
      this.input.className = this.changed ? "unsaved" : "";
    } catch (error) {
      // They have now been told what someone else wrote, so another Enter replaces it.
      this.saved = /** @type {{now?: string}} */ (error).now ?? this.saved;
      this.refused = true;
      throw error;
    } finally {
      this.busy = false;
    }
    if (this.again && this.changed) await this.submit();
  }

  /** @param {string} saved @param {{draft?: string, hint?: string}} [guesses] */
  show(saved, { draft = "", hint = "" } = {}) {
    this.latest = [saved, draft, hint];
    if (!this.changed) this.reset();
  }

  reset() {
    const [saved, draft, hint] = this.latest;
    Object.assign(this, { saved, refused: false });
    if (this.input.value !== (saved || draft)) this.input.value = saved || draft;
    this.offered = this.input.value;
    Object.assign(this.input, { placeholder: hint, className: !saved && draft ? "draft" : "" });
  }

  focus() {
    this.input.focus();
    this.input.setSelectionRange(this.input.value.length, this.input.value.length);
  }
}
