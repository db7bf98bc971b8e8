// Elements are built here alone, and never from markup, so a user's text is only ever text.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string | object} [properties] or class names
 * @param {...Child} children
 */
export function h(tag, properties = {}, ...children) {
  const own = typeof properties === "string" ? { className: properties } : properties;
  return fill(Object.assign(document.createElement(tag), own), ...children);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => (child ? [child] : [])));
  return element;
}

/** @param {string} selector of an element in index.html */
export const part = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** Text in any script and either direction. @param {string} className @param {...Child} children */
export const text = (className, ...children) => h("bdi", className, ...children);

/** Lets a text that it quotes run in its own direction. @param {string} sentence */
export function quoting(sentence) {
  const [, before, quoted, after] = /^(.*?“)(.*)(”.*)$/s.exec(sentence) ?? ["", sentence];
  return text("", before, quoted && text("", quoted), after);
}

const ICONS = {
  play: "M8 5.5v13l11-6.5z",
  yes: "M5 12.5l4.5 4.5L19 7.5",
  no: "M6.5 6.5l11 11M17.5 6.5l-11 11",
  voice: "M4 9.5v5h3.5l4.5 4V5.5l-4.5 4zM15.5 9a4.5 4.5 0 010 6M18 6.5a8 8 0 010 11",
  context: "M4 10v4M8 7v10M12 4v16M16 8v8M20 10.5v3",
  open: "M10 6H5v13h13v-5M13 5h6v6M19 5l-8 8",
  undo: "M8 5L4 9l4 4M4 9h10a5 5 0 010 10h-4",
  next: "M5 12h14M13 6l6 6-6 6",
  search: "M10.5 4a6.5 6.5 0 100 13 6.5 6.5 0 000-13zM15.5 15.5L20 20",
};

/** @param {keyof ICONS} name */
export function icon(name) {
  const space = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(space, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("class", `icon-${name}`);
  svg.appendChild(document.createElementNS(space, "path")).setAttribute("d", ICONS[name]);
  return svg;
}

/**
 * @param {string} label
 * @param {() => unknown} run
 * @param {{icon?: keyof ICONS, bare?: boolean, className?: string, pressed?: boolean}} [look]
 *   A `bare` button shows its icon alone.
 */
export function button(label, run, { icon: name, bare, className = "", pressed } = {}) {
  const element = h("button", className, name && icon(name), !bare && label);
  if (bare) Object.assign(element, { title: label, ariaLabel: label }).classList.add("bare");
  if (pressed !== undefined) element.ariaPressed = String(pressed);
  element.onclick = (event) => {
    // After a click, Space and Enter are the screen's keys again, and do not press it once more.
    if (event.detail) element.blur();
    event.stopPropagation();
    run();
  };
  return element;
}

/** @param {string} label @param {Record<string, string>} options @param {() => unknown} changed */
export function choice(label, options, changed) {
  const each = Object.entries(options).map(([value, name]) => h("option", { value }, name));
  const select = h("select", { ariaLabel: label, title: label }, ...each);
  select.onchange = changed;
  return select;
}

/** @param {string} placeholder @param {() => unknown} changed */
export function filterBox(placeholder, changed) {
  const input = h("input", { type: "search", dir: "auto", placeholder, ariaLabel: placeholder });
  input.oninput = soon(changed, 120);
  input.onkeydown = (event) => void (event.key === "Enter" && !event.isComposing && input.blur());
  return input;
}

/** Runs once calls have stopped for a while. @param {() => unknown} run @param {number} ms */
export function soon(run, ms) {
  let timer = 0;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(run, ms);
  };
}

/** @param {number} share from 0 to 1 @param {string} title */
export function meter(share, title) {
  const bar = h("i");
  bar.style.width = `${Math.round(100 * Math.max(0, share))}%`;
  return h("span", { className: "meter", title: `${title} ${share.toFixed(2)}` }, bar);
}

/** @param {number} count @param {string} one @param {string} [many] */
export const counted = (count, one, many = `${one}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

/** As `1:23.45`. @param {number} seconds @param {number} [digits] */
export function clock(seconds, digits = 2) {
  const rounded = Number(seconds.toFixed(digits));
  if (rounded < 60) return rounded.toFixed(digits);
  const rest = (rounded % 60).toFixed(digits).padStart(digits ? digits + 3 : 2, "0");
  return `${Math.floor(rounded / 60)}:${rest}`;
}

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

let noticeTimer = 0;

/** @param {string} message @param {boolean} [bad] A bad one stays until it is closed. */
export function notify(message, bad = false) {
  const notice = part("#notice");
  const close = () => (notice.hidden = true);
  fill(notice, quoting(message), bad && button("Close", close, { icon: "no", bare: true }));
  Object.assign(notice, { hidden: false, className: bad ? "bad" : "" });
  clearTimeout(noticeTimer);
  if (!bad) noticeTimer = setTimeout(close, 2500);
}

/** @param {string} screen @param {Record<string, string | number>} [values] */
export const address = (screen, values = {}) => `#${screen}?${query(values)}`;

/** @param {Record<string, string | number>} values */
export const query = (values) =>
  new URLSearchParams(Object.entries(values).map(([name, value]) => [name, String(value)]));

/** Notes the place for a reload. @param {string} screen @param {Record<string, string>} values */
export function remember(screen, values) {
  if (location.hash.startsWith(`#${screen}`) || !location.hash) {
    history.replaceState(null, "", address(screen, values));
  }
}
