// Draws the waveform, spectrogram and pitch of a few seconds, from tiles that are fetched as needed.

import { get, request } from "./api.js";
import { RATE, decoded } from "./audio.js";
import { clock, query } from "./dom.js";

const TILE = 8;
const TILES_HELD = 40;
const PITCH_RATE = 100;
const [LOWEST_HERTZ, HIGHEST_HERTZ] = [50, 450];
const TOP_KILOHERTZ = 6;
const HEIGHTS = { ruler: 20, wave: 76 };
const COLOURS = { wave: "#2b7c85", pitch: "#1669e0", faint: "#5f6a6e", line: "#dedad0" };

/**
 * @typedef {object} Tile
 * @property {Float32Array} [samples]
 * @property {number} [peak]
 * @property {ImageBitmap} [picture]
 * @property {number[]} [pitch]
 * @property {() => void} [arrived]
 */

/** @type {Map<string, Tile>} */
const tiles = new Map();

/**
 * @param {Utterance} utterance
 * @param {number} number
 * @param {(() => void) | null} arrived or null to take only what is here
 */
function tile(utterance, number, arrived) {
  const key = `${utterance.recording} ${utterance.duration} ${number}`;
  const held = tiles.get(key);
  if (held && arrived) held.arrived = arrived;
  if (held || !arrived) return held ?? {};
  /** @type {Tile} */
  const made = { arrived };
  // By then, another timeline may be the one that waits for it.
  const announce = () => made.arrived?.();
  tiles.set(key, made);
  if (tiles.size > TILES_HELD) tiles.delete([...tiles.keys()][0]);
  const at = { utterance: utterance.id, start: number * TILE, end: (number + 1) * TILE };
  decoded(at)
    .then((buffer) => {
      made.samples = buffer.getChannelData(0);
      made.peak = made.samples.reduce((most, one) => Math.max(most, Math.abs(one)), 0);
      announce();
      return Promise.all([
        request(`spectrogram?${query(at)}`)
          .then(async (response) => (made.picture = await createImageBitmap(await response.blob())))
          .then(announce),
        get("pitch", at).then((pitch) => ((made.pitch = pitch), announce())),
      ]);
    })
    .catch((error) => {
      setTimeout(() => tiles.delete(key), 5000);
      throw error;
    });
  return made;
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Utterance} utterance
 * @param {{start: number, end: number}} view
 * @param {(() => void) | null} arrived called when there is more to draw; null fetches nothing
 */
export function drawSignal(canvas, utterance, view, arrived) {
  const { clientWidth: width, clientHeight: height } = canvas;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const pen = canvas.getContext("2d");
  if (!pen || !width) return;
  pen.scale(devicePixelRatio, devicePixelRatio);
  const scale = width / (view.end - view.start);
  const x = (/** @type {number} */ time) => (time - view.start) * scale;
  const top = HEIGHTS.ruler + HEIGHTS.wave;
  const shown = [];
  for (
    let n = Math.floor(view.start / TILE);
    n * TILE < Math.min(view.end, utterance.duration);
    n++
  ) {
    shown.push({ start: n * TILE, ...tile(utterance, n, arrived) });
  }
  const peak = Math.max(0.05, ...shown.map((one) => one.peak ?? 0));
  for (const { start, samples, picture, pitch } of shown) {
    if (picture) pen.drawImage(picture, x(start), top, TILE * scale, height - top);
    if (samples) drawWave(pen, samples, x(start), scale, width, peak);
    if (pitch) drawPitch(pen, pitch, (n) => x(start + n / PITCH_RATE), top, height);
  }
  drawRuler(pen, view, x, scale);
  drawScales(pen, width, top, height);
  canvas.dataset.drawn = String(shown.every((one) => one.picture && one.pitch));
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Float32Array} samples
 * @param {number} left @param {number} scale @param {number} width @param {number} peak
 */
function drawWave(pen, samples, left, scale, width, peak) {
  const middle = HEIGHTS.ruler + HEIGHTS.wave / 2;
  const gain = (HEIGHTS.wave / 2 - 3) / peak;
  pen.fillStyle = COLOURS.wave;
  for (let x = Math.max(0, Math.ceil(left)); x < Math.min(width, left + TILE * scale); x++) {
    const first = Math.floor(((x - left) / scale) * RATE);
    const last = Math.min(samples.length, first + RATE / scale + 1);
    let [low, high] = [1, -1];
    for (let n = first; n < last; n++) {
      if (samples[n] < low) low = samples[n];
      if (samples[n] > high) high = samples[n];
    }
    if (high >= low) pen.fillRect(x, middle - high * gain, 1, Math.max(1, (high - low) * gain));
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {number[]} pitch
 * @param {(frame: number) => number} x
 * @param {number} top @param {number} bottom
 */
function drawPitch(pen, pitch, x, top, bottom) {
  const line = new Path2D();
  pitch.forEach((hertz, n) => {
    if (!hertz || hertz > HIGHEST_HERTZ) return;
    // A leap is a tracking error or a new syllable, and no glide.
    const joined = Math.abs(Math.log(hertz / pitch[n - 1])) < 0.2;
    line[joined ? "lineTo" : "moveTo"](x(n), pitchHeight(hertz, top, bottom));
  });
  Object.assign(pen, { lineCap: "round", lineJoin: "round", strokeStyle: "#fff", lineWidth: 4.5 });
  pen.stroke(line);
  Object.assign(pen, { strokeStyle: COLOURS.pitch, lineWidth: 2 }).stroke(line);
}

/** @param {number} hertz @param {number} top @param {number} bottom */
const pitchHeight = (hertz, top, bottom) =>
  bottom -
  ((bottom - top) * Math.log(hertz / LOWEST_HERTZ)) / Math.log(HIGHEST_HERTZ / LOWEST_HERTZ);

/**
 * The spectrogram's on the left, and the pitch's on the right.
 * @param {CanvasRenderingContext2D} pen
 * @param {number} width @param {number} top @param {number} bottom
 */
function drawScales(pen, width, top, bottom) {
  /** @type {(label: string, x: number, y: number) => void} */
  const write = (label, x, y) => (pen.strokeText(label, x, y + 3), pen.fillText(label, x, y + 3));
  Object.assign(pen, {
    fillStyle: COLOURS.faint,
    font: "10px system-ui",
    lineWidth: 3,
    strokeStyle: "#fff",
  });
  for (const k of [1, 3, 5]) write(`${k} kHz`, 4, bottom - ((bottom - top) * k) / TOP_KILOHERTZ);
  Object.assign(pen, { fillStyle: COLOURS.pitch, textAlign: "right" });
  for (const hertz of [100, 200, 300])
    write(`${hertz} Hz`, width - 4, pitchHeight(hertz, top, bottom));
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {{start: number, end: number}} view
 * @param {(time: number) => number} x
 * @param {number} scale
 */
function drawRuler(pen, view, x, scale) {
  const step = [0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5].find((one) => one * scale >= 70) ?? 10;
  pen.font = "11px system-ui";
  for (let n = Math.ceil(view.start / step); n * step < view.end; n++) {
    pen.fillStyle = COLOURS.line;
    pen.fillRect(x(n * step), 0, 1, HEIGHTS.ruler);
    pen.fillStyle = COLOURS.faint;
    pen.fillText(clock(n * step, step < 0.1 ? 2 : step < 1 ? 1 : 0), x(n * step) + 4, 14);
  }
}
