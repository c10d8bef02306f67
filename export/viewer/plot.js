// Curves against time, with a cursor that can be dragged.
import { add } from "./dom.js";

/** @typedef {{value: number, label: string, limit?: boolean}} Level A line across the plot. */

const SVG = "http://www.w3.org/2000/svg";

export class Plot {
  /**
   * @param {HTMLElement} element
   * @param {number} duration
   * @param {[number, number]} range The least and the greatest value.
   * @param {Level[]} levels
   * @param {(time: number) => void} seek
   */
  constructor(element, duration, [low, high], levels, seek) {
    this.duration = duration;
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

    /** @type {(event: PointerEvent) => void} */
    const drag = (event) => {
      const box = element.getBoundingClientRect();
      if (element.hasPointerCapture(event.pointerId)) seek((duration * (event.clientX - box.left)) / box.width);
    };
    element.addEventListener("pointermove", drag);
    element.addEventListener("pointerdown", (event) => {
      element.setPointerCapture(event.pointerId);
      drag(event);
    });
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
    const [left, right] = [begin, end].map((time) => (100 * time) / this.duration);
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
    const points = times.map(
      (time, i) => `${((100 * time) / this.duration).toFixed(2)} ${this.y(values[i]).toFixed(2)}`,
    );
    const path = this.addPath(`M${points.join("L")}`);
    path.classList.add("curve");
    path.style.stroke = colour;
    return path;
  }

  /** @param {number} time */
  seek(time) {
    this.cursor.style.left = `${(100 * time) / this.duration}%`;
  }
}
