// Plays stretches of the recordings, exact to the sample.

import { request, stretch } from "./api.js";
import { query } from "./dom.js";

export const RATE = 16000;
const LONGEST = 119;
const CLIPS_HELD = 120;
const GAP_MS = 350;
const CONTEXT = 1.5;

const decoder = new OfflineAudioContext(1, 1, RATE);
/** @type {Map<string, Promise<AudioBuffer>>} */
const clips = new Map();
/** @type {AudioContext | undefined} */
let output;
/** @type {{source: AudioBufferSourceNode, at: Stretch, since: number} | null} */
let playing = null;
let turn = 0;

/** @param {Stretch} at */
export async function decoded(at) {
  const response = await request(`audio?${query({ ...stretch(at) })}`);
  return decoder.decodeAudioData(await response.arrayBuffer());
}

/** Also called ahead of time, so that the next clip starts at once. @param {Stretch} at */
export function load(at) {
  const key = JSON.stringify(stretch(at));
  const clip = clips.get(key) ?? decoded({ ...at, end: Math.min(at.end, at.start + LONGEST) });
  clip.catch(() => clips.delete(key));
  clips.set(key, clip);
  if (clips.size > CLIPS_HELD) clips.delete([...clips.keys()][0]);
  return clip;
}

export function stop() {
  turn += 1;
  playing?.source.stop();
  playing = null;
}

/** Where playing has come to, if anything is. */
export const position = () =>
  playing && output
    ? {
        utterance: playing.at.utterance,
        time: playing.at.start + output.currentTime - playing.since,
      }
    : null;

/** @param {AudioBuffer} buffer @param {Stretch} at @returns {Promise<unknown>} */
function sound(buffer, at) {
  output ??= new AudioContext();
  output.resume();
  const peak = buffer.getChannelData(0).reduce((most, one) => Math.max(most, Math.abs(one)), 0);
  // Field recordings differ widely in level, but silence should stay silent.
  const gain = new GainNode(output, { gain: Math.min(4, Math.max(1, 0.6 / peak)) });
  const source = new AudioBufferSourceNode(output, { buffer });
  source.connect(gain).connect(output.destination);
  source.start();
  playing = { source, at, since: output.currentTime };
  return new Promise((resolve) => (source.onended = resolve)).then(() => {
    if (playing?.source === source) playing = null;
  });
}

/**
 * Plays them one after another, until anything else is played.
 * @param {Stretch[]} places
 * @param {(index: number) => Element | void} [reached] gives the element to light up meanwhile
 */
export async function play(places, reached) {
  stop();
  const own = turn;
  for (const [index, at] of places.entries()) {
    const buffer = await load(at);
    if (index) await new Promise((resolve) => setTimeout(resolve, GAP_MS));
    if (own !== turn) return;
    if (places[index + 1]) load(places[index + 1]);
    const element = reached?.(index);
    element?.classList.add("playing");
    await sound(buffer, at);
    element?.classList.remove("playing");
  }
}

/** With what is said around it. @param {Stretch & {extent: number[]}} at @returns {Stretch} */
export const inContext = ({ utterance, start, end, extent }) => ({
  utterance,
  start: Math.min(start, Math.max(extent[0], start - CONTEXT)),
  end: Math.max(end, Math.min(extent[1], end + CONTEXT)),
});
