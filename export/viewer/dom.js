// Finding and making elements. Text goes in as text, never as markup.

/**
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [type]
 * @returns {T}
 */
export function byId(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof (type ?? HTMLElement))) throw new Error(`the page has no element '${id}'`);
  return /** @type {T} */ (found);
}

/**
 * Adds an element to the end of `parent`.
 * @param {Element} parent
 * @param {keyof HTMLElementTagNameMap} tag
 * @returns {HTMLElement}
 */
export function add(parent, tag, text = "") {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = text;
  return child;
}

/**
 * A number with a true minus sign, and none on a zero.
 * @param {number} value
 * @param {number} decimals
 */
export function fixed(value, decimals) {
  const digits = Math.abs(value).toFixed(decimals);
  return value < 0 && Number(digits) !== 0 ? `−${digits}` : digits;
}

/** @param {number} metres */
export function millimetres(metres) {
  return `${fixed(metres * 1000, Math.abs(metres) < 0.001 ? 2 : 1)} mm`;
}

/**
 * @param {Element} parent
 * @param {string} selector
 */
export function within(parent, selector) {
  const found = parent.querySelector(selector);
  if (!(found instanceof HTMLElement)) throw new Error(`the page has no element '${selector}'`);
  return found;
}

/**
 * Such as "a, b and 3 more".
 * @param {string[]} names
 * @param {number} most
 */
export function listed(names, most) {
  return names.slice(0, most).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");
}

/** How many of a readout's texts set its height. The longest is not always the one that wraps most. */
const TEXTS_RESERVED = 6;

/** A text that changes with time and may wrap. It keeps room for its longest, so that nothing below it jumps. */
export class Readout {
  /**
   * @param {Element} parent
   * @param {string} colour Of its curve.
   * @param {string[]} texts All that it may show.
   */
  constructor(parent, colour, texts) {
    this.element = add(parent, "p");
    this.element.className = "readout";
    this.element.style.setProperty("--curve", colour);
    this.text = add(this.element, "span");
    const shapes = [...new Set(texts.map((text) => text.replaceAll(/\d/g, "0")))];
    for (const text of shapes.sort((a, b) => b.length - a.length).slice(0, TEXTS_RESERVED))
      add(this.element, "i").dataset.text = text;
  }

  /** @param {string} text */
  show(text) {
    this.text.textContent = text;
  }
}
