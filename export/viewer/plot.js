// Curves against time, with a cursor that can be dragged.
import { add } from "./dom.js";
import { shareOf } from "./motion.js";

/** @typedef {{value: number, label: string, limit?: boolean}} Level A line across the plot. */

const SVG = "http://www.w3.org/2000/svg";

/** Pixels that a finger goes across a plot before it scrubs. Until then it may be scrolling the page. */
const DRAG_BEGINS = 10;

/**
 * Follows a mouse from when it is pressed, and a finger if it taps or goes across.
 * @param {HTMLElement} element
 * @param {(share: number) => void} follow How far across it is, from 0 to 1.
 */
function onScrub(element, follow) {
  /** @type {{x: number, y: number, drags: boolean} | undefined} */
  let press;
  /** @type {(event: PointerEvent) => void} */
  const go = ({ clientX }) => {
    const box = element.getBoundingClientRect();
    follow((clientX - box.left) / box.width);
  };
  element.addEventListener("pointerdown", (event) => {
    element.setPointerCapture(event.pointerId);
    press = { x: event.clientX, y: event.clientY, drags: event.pointerType === "mouse" };
    if (press.drags) go(event);
  });
  element.addEventListener("pointermove", (event) => {
    if (!press) return;
    press.drags ||= Math.abs(event.clientX - press.x) > Math.max(DRAG_BEGINS, Math.abs(event.clientY - press.y));
    if (press.drags) go(event);
  });
  element.addEventListener("pointerup", (event) => {
    if (press && Math.abs(event.clientY - press.y) < DRAG_BEGINS) go(event);
  });
  element.addEventListener("lostpointercapture", () => (press = undefined));
}

export class Plot {
  /**
   * @param {HTMLElement} element
   * @param {TimeSpan} span
   * @param {[number, number]} range The least and the greatest value.
   * @param {Level[]} levels
   * @param {(time: number) => void} seek
   */
  constructor(element, span, [low, high], levels, seek) {
    this.span = span;
    const room = 0.07 * (high - low);
    /** @type {(value: number) => number} From the top, as a percentage. */
    this.y = (value) => (100 * (high + room - value)) / (high - low + 2 * room);
    this.svg = element.appendChild(document.createElementNS(SVG, "svg"));
    this.svg.setAttribute("viewBox", "0 0 100 100");
    this.svg.setAttribute("preserveAspectRatio", "none");
    /** @type {number[]} */
    const labelled = [];
    for (const { value, label, limit } of levels) {
      const y = this.y(value);
      this.addPath(`M0 ${y}H100`).classList.add(limit ? "limit" : "rule");
      if (labelled.some((other) => Math.abs(other - y) < 12)) continue;
      labelled.push(y);
      add(element, "span", label).style.top = `${y}%`;
    }
    this.cursor = add(element, "i");
    onScrub(element, (share) => seek(span.begin + share * (span.end - span.begin)));
  }

  /** @param {string} outline */
  addPath(outline) {
    const path = this.svg.appendChild(document.createElementNS(SVG, "path"));
    path.setAttribute("d", outline);
    return path;
  }

  /**
   * Shades the time between two others.
   * @param {number} begin
   * @param {number} end
   */
  addBand(begin, end) {
    const [left, right] = [begin, end].map((time) => shareOf(this.span, time));
    const path = this.addPath(`M${left} 0H${right}V100H${left}Z`);
    path.classList.add("band");
    this.svg.prepend(path);
  }

  /**
   * @param {number[]} times
   * @param {number[]} values
   * @param {string} colour
   */
  addCurve(times, values, colour) {
    const points = times.map((time, i) => `${shareOf(this.span, time).toFixed(2)} ${this.y(values[i]).toFixed(2)}`);
    const path = this.addPath(`M${points.join("L")}`);
    path.classList.add("curve");
    path.style.stroke = colour;
    return path;
  }

  /** @param {number} time */
  seek(time) {
    this.cursor.style.left = `${shareOf(this.span, time)}%`;
  }
}
