// The clock: play, pause and scrub.
import { add, byId, fixed } from "./dom.js";

/** Seconds for which the last pose is held, before the motion starts again. */
const REST_AT_END = 1;

export class Player {
  /**
   * @param {PageData} data
   * @param {(time: number) => void} show
   */
  constructor(data, show) {
    this.duration = data.duration;
    this.show = show;
    this.time = 0;
    this.frame = 0; // Of the animation, while playing.
    this.button = byId("play");
    this.scrub = byId("scrub", HTMLInputElement);
    this.speed = byId("speed", HTMLSelectElement);
    byId("transport").hidden = data.duration === 0;
    if (data.duration === 0) return;

    /** @type {(time: number) => HTMLElement} */
    const mark = (time) => {
      const element = add(byId("marks"), "i");
      element.style.left = `${(100 * time) / data.duration}%`;
      return element;
    };
    for (const event of data.events) mark(event.time).title = event.text;
    if (data.fault !== undefined) mark(data.fault).className = "fault";
    this.scrub.max = String(data.duration);
    this.scrub.addEventListener("input", () => {
      // A slider keeps only 15 digits, which may fall short of the end.
      const time = this.scrub.valueAsNumber;
      this.seek(data.duration - time < 1e-9 ? data.duration : time);
    });
    this.button.addEventListener("click", () => this.toggle());
    addEventListener("keydown", (event) => this.onKey(event));
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    if (event.altKey || event.ctrlKey || event.metaKey || event.target === this.speed) return;
    const step = event.shiftKey ? 0.1 : 0.01;
    const usesSpace = event.target instanceof Element && event.target.matches("button, summary, [type=checkbox]");
    if (event.key === " " && !usesSpace) this.toggle();
    else if (event.key === "ArrowLeft") this.seek(this.time - step);
    else if (event.key === "ArrowRight") this.seek(this.time + step);
    else if (event.key === "Home") this.seek(0);
    else if (event.key === "End") this.seek(this.duration);
    else return;
    event.preventDefault();
  }

  /**
   * Pauses at a time.
   * @param {number} time
   */
  seek(time) {
    cancelAnimationFrame(this.frame);
    this.setFrame(0);
    this.setTime(time);
  }

  toggle() {
    if (this.frame !== 0) this.seek(this.time);
    else this.play();
  }

  play() {
    if (this.duration === 0) return;
    let time = this.time < this.duration ? this.time : 0;
    /** @type {number | undefined} */
    let before;
    /** @type {(now: number) => void} */
    const advance = (now) => {
      const speed = Number(this.speed.value);
      time += (speed * (now - (before ?? now))) / 1000;
      before = now;
      if (time > this.duration + REST_AT_END * speed) time = 0;
      this.setTime(time);
      this.frame = requestAnimationFrame(advance);
    };
    this.setFrame(requestAnimationFrame(advance));
  }

  /** @param {number} frame */
  setFrame(frame) {
    this.frame = frame;
    this.button.classList.toggle("playing", frame !== 0);
    this.button.setAttribute("aria-label", frame !== 0 ? "Pause" : "Play");
  }

  /** @param {number} time */
  setTime(time) {
    this.time = Math.min(Math.max(time, 0), this.duration);
    this.scrub.value = String(this.time);
    byId("clock").textContent = `${fixed(this.time, 2)} / ${fixed(this.duration, 2)} s`;
    this.show(this.time);
  }
}
