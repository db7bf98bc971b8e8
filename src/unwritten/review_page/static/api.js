// Talking to the server, and saving: in order, at once, and never in silence if it fails.

import { notify, part, query } from "./dom.js";

const GONE = "The server has stopped. Run unwritten review again, and open its new link.";

/** A reason that a person can act on. */
export class Refusal extends Error {
  /** @param {string} message @param {string} [now] a text that someone else has saved meanwhile */
  constructor(message, now) {
    super(message);
    this.now = now;
  }
}

/** What is chosen in the header. */
export const settings = { who: "", language: "und", languages: ["und"], tiers: [""] };

/** Announces `changed` once a correction is on disk. */
export const events = new EventTarget();

/** @param {string} path @param {RequestInit} [how] */
export async function request(path, how) {
  const response = await fetch(`api/${path}`, how).catch(() => null);
  if (!response || response.status === 403) throw new Refusal(GONE);
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  throw new Refusal(body.message ?? "Something went wrong. The terminal has the cause.", body.now);
}

/**
 * @template {keyof Answers} P
 * @param {P} path
 * @param {Record<string, string | number>} [values]
 * @returns {Promise<Answers[P]>}
 */
export const get = async (path, values = {}) => (await request(`${path}?${query(values)}`)).json();

/**
 * @template {keyof Answers} P
 * @param {P} path
 * @param {object} [body]
 * @returns {Promise<Answers[P]>}
 */
export const post = async (path, body = {}) =>
  (await request(path, { method: "POST", body: JSON.stringify(body) })).json();

/** Of answers that overtake each other, only that to the latest question is shown. */
export function latest() {
  let asked = 0;
  /** @type {<T>(answer: Promise<T>) => Promise<T | null>} */
  const only = async (answer) => {
    const number = ++asked;
    const value = await answer;
    return number === asked ? value : null;
  };
  return only;
}

/** @type {Promise<unknown>} */
let last = Promise.resolve();
let waiting = 0;
/** This tab's actions. @type {{done: number[], undone: number[]}} */
const mine = { done: [], undone: [] };

export const isSaving = () => waiting > 0;

/** @template T @param {() => Promise<T>} write @returns {Promise<T>} */
function inTurn(write) {
  const show = (/** @type {string} */ state) =>
    Object.assign(part("#saved"), { textContent: state, className: state.replace(/\W/g, "") });
  waiting += 1;
  show("Saving…");
  const turn = last.then(write).finally(() => {
    waiting -= 1;
    events.dispatchEvent(new Event("changed"));
  });
  last = turn.then(
    () => waiting || show("Saved"),
    (error) => {
      show("Not saved");
      error.message = `Not saved. ${error.message}`;
    },
  );
  return turn;
}

/** Saves the steps as one action. @param {...Step} steps */
export const save = (...steps) =>
  inTurn(async () => {
    const answer = await post("corrections", { steps, who: settings.who });
    if (answer.action) Object.assign(mine, { done: [...mine.done, answer.action], undone: [] });
    return answer;
  });

/** @param {boolean} undone */
const fromAndTo = (undone) => (undone ? [mine.done, mine.undone] : [mine.undone, mine.done]);

/** The keys then pass over it. @param {number} action @param {boolean} undone */
export const setUndone = (action, undone) =>
  inTurn(async () => {
    await post("undo", { action, undone });
    const [from, to] = fromAndTo(undone);
    if (from.includes(action)) to.push(...from.splice(from.indexOf(action), 1));
  });

/** This tab's last action. Says whether there was one. @param {boolean} [redo] */
export async function undo(redo = false) {
  await last;
  const [from, to] = fromAndTo(!redo);
  const action = from.pop();
  if (action === undefined) {
    notify(`Nothing to ${redo ? "redo" : "undo"} in this tab. History has every correction.`);
    return false;
  }
  await setUndone(action, !redo);
  to.push(action);
  notify(redo ? "Redone" : "Undone");
  return true;
}

/** Without all else that a place holds. @param {Stretch} place @returns {Stretch} */
export const stretch = ({ utterance, start, end }) => ({ utterance, start, end });

/** In the chosen language, or else in any. @param {Record<string, string>} translations */
export const translationOf = (translations) =>
  translations[settings.language] ?? Object.values(translations)[0] ?? "";
