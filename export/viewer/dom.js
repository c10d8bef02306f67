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
