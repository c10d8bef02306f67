// The clock: play, pause and scrub.
import { byId, fixed } from "./dom.js";
import { addMarkButton } from "./marks.js";
import { shareOf } from "./motion.js";
import { addLane } from "./steps.js";

/** Seconds for which the last pose is held, before the motion starts again. */
const REST_AT_END = 1;
/** Marks within this percentage of the timeline stand side by side, so many pixels apart. */
const SAME_PLACE = 1;
const MARK_WIDTH = 14;

export class Player {
  /**
   * @param {PageData} data
   * @param {import("./marks.js").Mark[]} marks
   * @param {PageActions} go
   * @param {(time: number, playing: boolean) => void} show
   */
  constructor(data, marks, go, show) {
    this.begin = data.begin;
    this.end = data.end;
    this.show = show;
    this.time = 0;
    this.frame = 0; // Of the animation, while playing.
    this.button = byId("play");
    this.scrub = byId("scrub", HTMLInputElement);
    this.speed = byId("speed", HTMLSelectElement);
    byId("transport").hidden = this.end === this.begin;
    if (this.end === this.begin) return;

    marks.forEach((mark, index) => {
      const share = shareOf(data, mark.time);
      const under = marks.slice(0, index).filter(({ time }) => Math.abs(shareOf(data, time) - share) < SAME_PLACE);
      const shift = (share > 50 ? -1 : 1) * under.length * MARK_WIDTH;
      addMarkButton(byId("marks"), mark, go.visit).style.left = `calc(${share}% + ${shift}px)`;
    });
    data.arms.forEach((arm, index) => {
      if (arm.steps.length > 0) addLane(byId("lanes"), data, arm, (time) => go.seek(time, index));
    });
    this.scrub.min = String(this.begin);
    this.scrub.max = String(this.end);
    byId("clock").style.minWidth = `${2 * fixed(-Math.max(this.end, -this.begin), 2).length + 1}ch`;
    this.scrub.addEventListener("input", () => {
      // A slider keeps only 15 digits, which may fall short of the end.
      const time = this.scrub.valueAsNumber;
      this.seek(this.end - time < 1e-9 ? this.end : time);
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
    else if (event.key === "Home") this.seek(this.begin);
    else if (event.key === "End") this.seek(this.end);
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
    if (this.end === this.begin) return;
    let time = this.time < this.end ? this.time : this.begin;
    /** @type {number | undefined} */
    let before;
    /** @type {(now: number) => void} */
    const advance = (now) => {
      const speed = Number(this.speed.value);
      time += (speed * (now - (before ?? now))) / 1000;
      before = now;
      if (time > this.end + REST_AT_END * speed) time = this.begin;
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
    this.time = Math.min(Math.max(time, this.begin), this.end);
    this.scrub.value = String(this.time);
    byId("clock").textContent = `${fixed(this.time, 2)} / ${fixed(this.end, 2)} s`;
    this.show(this.time, this.frame !== 0);
  }
}
