// The plot of each tool's speed in its frame, with its limits.
import { Readout, fixed, within } from "./dom.js";
import { sampleStage } from "./motion.js";
import { Plot } from "./plot.js";

const SPEED_SAMPLES = 1500;
const LEAST_SPEED_SAMPLES = 8;
const SPEED_COLOURS = ["#f2711c", "#7b57d6", "#14a06c", "#c93f8d"];
/** Seconds to each side, for a central difference along the joints' velocities. */
const NUDGE = 1e-5;

/**
 * In m/s. This leaves the cell in some pose.
 * @param {import("./cell.js").Cell} cell
 * @param {number} arm
 * @param {SpeedData} guide
 * @param {number} time
 */
function toolSpeed(cell, arm, { stage: index, tool, frame, drift = [0, 0, 0] }, time) {
  const stage = cell.data.arms[arm].stages[index];
  const { positions, velocities } = sampleStage(stage, time);
  const [before, after] = [-NUDGE, NUDGE].map((nudge) => {
    const values = positions.map((position, joint) => position + nudge * velocities[joint]);
    cell.pose(arm, stage, values, time);
    return cell.positionIn(arm, frame, tool).addScaledVector(new THREE.Vector3().fromArray(drift), -nudge);
  });
  return after.distanceTo(before) / (2 * NUDGE);
}

export class SpeedPlot {
  /**
   * @param {HTMLElement} section
   * @param {import("./cell.js").Cell} cell
   * @param {number} arm It has speeds, and the page has a duration.
   * @param {(time: number) => void} seek
   */
  constructor(section, cell, arm, seek) {
    const { data } = cell;
    const { speeds } = data.arms[arm];
    this.section = section;
    this.cell = cell;
    this.arm = arm;
    const curves = speeds.map((guide) => {
      const span = guide.end - guide.begin;
      const count = Math.max(LEAST_SPEED_SAMPLES, Math.ceil(SPEED_SAMPLES * (span / (data.end - data.begin))));
      const times = Array.from({ length: count + 1 }, (_, step) => guide.begin + (span * step) / count);
      const [from, to] = guide.followTimes ?? [guide.begin, guide.end];
      return { guide, from, to, times, values: times.map((time) => toolSpeed(cell, arm, guide, time)) };
    });
    // The free move to a path may be many times faster than the path. It goes off the top.
    const high = curves.reduce((most, { guide, from, to, times, values }) => {
      const isUnmarked = guide.isPath && !guide.followTimes && guide.speed !== undefined;
      const bound = isUnmarked ? [] : values.filter((_, i) => from <= times[i] && times[i] <= to);
      return Math.max(most, 1.15 * (guide.speed ?? guide.minSpeed ?? 0), ...bound);
    }, 0.001);
    const limits = speeds.flatMap(({ speed, minSpeed }) => [speed ?? [], minSpeed ?? []].flat());
    const marks = new Set([...limits, 0, ...(limits.every((limit) => limit < 0.8 * high) ? [high] : [])]);
    const levels = [...marks].map((value) => ({
      value,
      label: fixed(1000 * value, value > 0 && value < 0.01 ? 1 : 0),
    }));
    this.plot = new Plot(within(section, ".plot"), data, [0, high], levels, seek);

    /** @type {Map<string, {colour: string, readout: Readout, guides: SpeedData[]}>} By tool and frame. */
    this.rows = new Map();
    for (const { guide, from, to, times, values } of curves) {
      const [tool, frame] = [cell.frameOf(arm, guide.tool).name, guide.tracked ?? cell.frameOf(arm, guide.frame).name];
      const label = frame ? `${tool} relative to ${frame}` : tool;
      const row = this.rows.get(label) ?? this.addRow(label);
      row.guides.push(guide);
      if (guide.followTimes) this.plot.addBand(from, to);
      for (const limit of [guide.speed, guide.minSpeed]) {
        if (limit !== undefined) this.plot.addCurve([from, to], [limit, limit], "").classList.add("limit");
      }
      this.plot.addCurve(times, values, row.colour);
    }
  }

  /** @param {string} label */
  addRow(label) {
    const colour = SPEED_COLOURS[this.rows.size % SPEED_COLOURS.length];
    const readout = new Readout(this.section, colour, [`0000.0 mm/s: ${label}`]);
    const row = { colour, readout, guides: /** @type {SpeedData[]} */ ([]) };
    this.rows.set(label, row);
    return row;
  }

  /**
   * This leaves the cell in some pose.
   * @param {number} time
   */
  seek(time) {
    this.plot.seek(time);
    for (const [label, { readout, guides }] of this.rows) {
      const guide = guides.find(({ begin, end }) => begin <= time && time <= end);
      const speed = guide ? `${fixed(1000 * toolSpeed(this.cell, this.arm, guide, time), 1)} mm/s: ` : "";
      readout.show(speed + label);
    }
  }
}
