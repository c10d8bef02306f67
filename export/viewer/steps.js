// An arm's steps, with the numbers that messages give them: as a list, and as a lane under the timeline.
import { add, fixed } from "./dom.js";
import { shareOf } from "./motion.js";

/**
 * When a step begins and ends, unless the page never gets to it.
 * @param {StepData} step
 */
function spanOf({ acts }) {
  return acts.length > 0 ? { begin: acts[0].begin, end: acts[acts.length - 1].end } : undefined;
}

/**
 * @param {HTMLElement} parent
 * @param {PageData} data
 * @param {ArmData} arm
 * @param {(time: number) => void} seek
 */
export function addLane(parent, data, arm, seek) {
  const lane = add(parent, "div");
  add(lane, "span", arm.name).title = arm.name;
  arm.steps.forEach((step, number) => {
    const span = spanOf(step);
    if (!span) return;
    const button = add(lane, "button", String(number));
    button.title = `${arm.name} step ${number}: ${step.text}`.trim();
    button.tabIndex = -1; // The list is the way in from a keyboard.
    button.classList.toggle("failed", number === arm.failedStep);
    button.classList.toggle("instant", span.begin === span.end);
    button.style.left = `${shareOf(data, span.begin)}%`;
    button.style.width = `${shareOf(data, span.end) - shareOf(data, span.begin)}%`;
    button.addEventListener("click", () => seek(span.begin));
  });
}

export class StepList {
  /**
   * @param {HTMLElement} list
   * @param {ArmData} arm
   * @param {(time: number) => void} seek
   */
  constructor(list, arm, seek) {
    /** @type {{button: HTMLElement, begin: number, end: number}[]} */
    this.lines = [];
    /** @type {(parent: HTMLElement, label: string, text: string, span?: {begin: number, end: number}) => void} */
    const addLine = (parent, label, text, span) => {
      const button = add(parent, "button");
      add(button, "b", label);
      add(button, "span", text);
      button.toggleAttribute("disabled", !span);
      if (!span) return;
      add(button, "time", `${fixed(span.begin, 2)} s`);
      button.addEventListener("click", () => seek(span.begin));
      this.lines.push({ button, begin: span.begin, end: span.end });
    };
    arm.steps.forEach((step, number) => {
      const item = add(list, "li");
      item.classList.toggle("failed", number === arm.failedStep);
      addLine(item, String(number), step.text, spanOf(step));
      if (step.acts.length < 2) return;
      const details = add(item, "details");
      add(details, "summary").setAttribute("aria-label", `The moves and events of step ${number}`);
      for (const act of step.acts) addLine(details, "", act.text, act);
    });
  }

  /** @param {number} time */
  seek(time) {
    for (const { button, begin, end } of this.lines) {
      button.classList.toggle("done", begin <= time);
      button.setAttribute("aria-current", String(time === begin || (begin < time && time < end)));
    }
  }
}
