// An arm's planned joints: their table, and the plots of their velocities and accelerations.
import { Readout, add, fixed, listed, within } from "./dom.js";
import { sampleAll, sampleStage, stageAt } from "./motion.js";
import { Plot } from "./plot.js";

const JOINT_COLOURS = ["#2f6fde", "#e8890c", "#14a06c", "#c93f8d", "#7b57d6", "#12a5c4", "#8c6239", "#8aa312"];
JOINT_COLOURS.push("#5f6b7a", "#101820", "#f28fb1", "#d4b400");
/** Each time that the colours are used up, the curves get the next of these. */
const JOINT_DASHES = ["none", "6 3", "2 2", "8 2 2 2"];
/** A joint is at a limit on its rates from this share of it. */
const AT_LIMIT = 0.99;
/** Radians or metres from a limit on its position. */
const AT_END = 1e-3;
const QUANTITIES = ["position", "velocity", "acceleration"];

/**
 * For each of `QUANTITIES`, whether a joint is at its limit.
 * @param {{joint: number, limits: JointLimits}} row
 * @param {JointStates} state
 */
function atLimits({ joint, limits }, { positions, velocities, accelerations }) {
  const { lower = -Infinity, upper = Infinity } = limits;
  return [
    Math.min(positions[joint] - lower, upper - positions[joint]) <= AT_END,
    Math.abs(velocities[joint]) >= AT_LIMIT * limits.velocity,
    Math.abs(accelerations[joint]) >= AT_LIMIT * limits.acceleration,
  ];
}

export class Joints {
  /**
   * @param {HTMLElement} root The arm's part of the panel.
   * @param {PageData} data
   * @param {ArmData} arm
   * @param {(time: number) => void} seek
   */
  constructor(root, data, arm, seek) {
    this.arm = arm;
    /** @type {number | undefined} The joint whose curves stand out until another is chosen. */
    this.chosen = undefined;
    this.rows = arm.joints
      .flatMap(({ name, slides, limits }, joint) => (limits ? [{ name, slides, limits, joint }] : []))
      .map((planned, index) => {
        const colour = JOINT_COLOURS[index % JOINT_COLOURS.length];
        const dashes = JOINT_DASHES[Math.floor(index / JOINT_COLOURS.length) % JOINT_DASHES.length];
        const element = add(within(root, ".joints"), "tr");
        const button = add(add(element, "th"), "button");
        add(button, "i").style.borderTop = `3px ${dashes === "none" ? "solid" : "dotted"} ${colour}`;
        const label = add(button, "span");
        for (const word of planned.name.split(/(?<=[_/])/)) label.append(word, document.createElement("wbr"));
        const unit = planned.slides ? "m" : "rad";
        const cells = [unit, `${unit}/s`, `${unit}/s²`].map((text) => {
          const cell = add(element, "td");
          const value = add(cell, "span");
          add(cell, "small", ` ${text}`);
          return { cell, value };
        });
        return { ...planned, colour, dashes, element, button, cells, curves: /** @type {Element[]} */ ([]) };
      });
    for (const { element, joint } of this.rows) {
      element.addEventListener("pointerenter", ({ pointerType }) => pointerType === "mouse" && this.singleOut(joint));
      element.addEventListener("pointerleave", () => this.singleOut(this.chosen));
      element.addEventListener("click", () => {
        this.chosen = this.chosen === joint ? undefined : joint;
        this.singleOut(this.chosen);
      });
    }
    const samples = sampleAll(arm, data.end - data.begin);
    const texts = samples.map((state) => this.describeLimits(state));
    this.limits = new Readout(within(root, ".limits"), "transparent", texts);
    /** @type {Plot[]} */
    this.plots = [];
    if (data.end > data.begin) {
      this.plots.push(this.plotShares(within(root, ".velocity .plot"), data, samples, "velocities", seek));
      this.plots.push(this.plotShares(within(root, ".acceleration .plot"), data, samples, "accelerations", seek));
    }
    this.singleOut(undefined);
  }

  /** @param {JointStates} state */
  describeLimits(state) {
    const flags = this.rows.map((row) => atLimits(row, state));
    const phrases = QUANTITIES.flatMap((quantity, index) => {
      const names = this.rows.filter((_, row) => flags[row][index]).map(({ name }) => name);
      return names.length > 0 ? `At the ${quantity} limit: ${listed(names, 3)}.` : [];
    });
    return phrases.join(" ") || "No position, velocity or acceleration is at its limit.";
  }

  /**
   * Plots each joint as a share of its own limit, so that all have one scale.
   * @param {HTMLElement} element
   * @param {PageData} data
   * @param {(JointStates & {time: number})[]} samples
   * @param {"velocities" | "accelerations"} field
   * @param {(time: number) => void} seek
   */
  plotShares(element, data, samples, field, seek) {
    const limit = field === "velocities" ? "velocity" : "acceleration";
    const shares = this.rows.map((row) => samples.map((sample) => sample[field][row.joint] / row.limits[limit]));
    const most = shares.flat().reduce((largest, share) => Math.max(largest, Math.abs(share)), 1);
    const levels = [1, -1, 0].map((value) => ({ value, label: `${fixed(100 * value, 0)}%`, limit: value !== 0 }));
    const plot = new Plot(element, data, [-most, most], levels, seek);
    const times = samples.map(({ time }) => time);
    this.rows.forEach((row, index) => {
      const curve = plot.addCurve(times, shares[index], row.colour);
      curve.style.strokeDasharray = row.dashes;
      row.curves.push(curve);
    });
    return plot;
  }

  /** @param {number | undefined} joint The one whose curves stand out. */
  singleOut(joint) {
    for (const row of this.rows) {
      row.button.setAttribute("aria-pressed", String(row.joint === this.chosen));
      for (const curve of row.curves) curve.classList.toggle("faint", joint !== undefined && row.joint !== joint);
    }
  }

  /** @param {number} time */
  seek(time) {
    for (const plot of this.plots) plot.seek(time);
    const state = sampleStage(stageAt(this.arm, time), time);
    for (const row of this.rows) {
      const flags = atLimits(row, state);
      [state.positions, state.velocities, state.accelerations].forEach((values, index) => {
        row.cells[index].value.textContent = fixed(values[row.joint], index === 0 ? 3 : 2);
        row.cells[index].cell.classList.toggle("at-limit", flags[index]);
      });
    }
    this.limits.show(this.describeLimits(state));
  }
}
