// The plot of an arm's clearances, and the readout of its nearest pairs.
import { Readout, fixed, listed, millimetres, within } from "./dom.js";
import { GAP_KINDS, ifEarly } from "./marks.js";
import { gapAt } from "./motion.js";
import { Plot } from "./plot.js";

const MOST_RESTING_LISTED = 3;

/**
 * The last few millimetres matter most.
 * @param {number} metres
 */
function rootScale(metres) {
  return Math.sign(metres) * Math.sqrt(Math.abs(metres));
}

/** @param {Pair | undefined} pair */
function describeNearest(pair) {
  return pair ? `${millimetres(pair.distance)} from ${pair.first} to ${pair.second}${ifEarly(pair)}` : "";
}

/** @param {Gap} gap */
function describeResting({ resting }) {
  const pairs = resting.map(({ first, second }) => `${first} on ${second}`);
  if (pairs.length === 0) return "";
  return `Left out of this motion, as resting in part of it: ${listed(pairs, MOST_RESTING_LISTED)}`;
}

export class ClearancePlot {
  /**
   * @param {HTMLElement} section
   * @param {PageData} data
   * @param {ArmData} arm It has gaps.
   * @param {(time: number) => void} seek
   */
  constructor(section, data, arm, seek) {
    this.arm = arm;
    const { gaps } = arm;
    const distances = gaps.flatMap((gap) => GAP_KINDS.flatMap(({ kind }) => gap[kind]?.distance ?? []));
    const margins = gaps.flatMap(({ time, obstacle }) => (obstacle ? [{ time, margin: obstacle.margin }] : []));
    // Where the nearest pairs have margins of their own, a curve takes the place of the level.
    const level = margins.every(({ margin }) => margin === arm.margin) ? arm.margin : 0;
    const high = Math.max(0.001, 1.5 * level, ...margins.map(({ margin }) => 1.5 * margin), ...distances);
    const marks = new Set([level, high, 0, ...[0.01, 0.1, 1].filter((mark) => mark < high)]);
    const levels = [...marks].map((mark) => ({
      value: rootScale(mark),
      label: `${fixed(mark * 1000, mark > 0 && mark < 0.01 ? 1 : 0)} mm`,
      limit: mark === level,
    }));
    const low = Math.min(0, ...distances);
    this.plot = new Plot(within(section, ".plot"), data, [rootScale(low), rootScale(high)], levels, seek);
    if (margins.some(({ margin }) => margin !== level)) {
      const times = margins.map(({ time }) => time);
      const values = margins.map(({ margin }) => rootScale(margin));
      this.plot.addCurve(times, values, "").classList.add("limit");
    }
    /** @type {{readout: Readout, describe: (gap: Gap) => string}[]} */
    this.lines = [];
    for (const { kind, colour } of GAP_KINDS) {
      const points = gaps.flatMap(({ time, [kind]: pair }) => (pair ? { time, value: rootScale(pair.distance) } : []));
      if (points.length === 0) continue;
      const times = points.map(({ time }) => time);
      const values = points.map(({ value }) => value);
      this.plot.addCurve(times, values, colour);
      this.addLine(section, kind, colour, (gap) => describeNearest(gap[kind]));
    }
    if (gaps.some(describeResting)) this.addLine(section, "resting", "transparent", describeResting);
  }

  /**
   * @param {HTMLElement} section
   * @param {string} kind
   * @param {string} colour
   * @param {(gap: Gap) => string} describe
   */
  addLine(section, kind, colour, describe) {
    const readout = new Readout(section, colour, this.arm.gaps.map(describe));
    readout.element.classList.add(kind);
    this.lines.push({ readout, describe });
  }

  /** @param {number} time */
  seek(time) {
    this.plot.seek(time);
    const gap = gapAt(this.arm, time);
    for (const { readout, describe } of this.lines) readout.show(gap ? describe(gap) : "");
  }
}
