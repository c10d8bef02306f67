// The moments that matter: the first fault, or each least clearance. Each has a time, a place and a pair.
import { worldPosition } from "./cell.js";
import { add, fixed, millimetres } from "./dom.js";
import { gapAt } from "./motion.js";
import { outermostPoint, witnessPoints } from "./witness.js";

/**
 * @typedef {object} Mark
 * @property {GapKind | "fault"} kind
 * @property {string} title
 * @property {string} value
 * @property {string} detail
 * @property {number} time
 * @property {number} arm
 * @property {Pair} [pair]
 * @property {string[]} names The links and bodies that it is about.
 * @property {THREE.Vector3[]} points In the world: one of each of a pair, or else one for the mark. There may be none.
 */

/** @type {{kind: GapKind, title: string, colour: string}[]} */
export const GAP_KINDS = [
  { kind: "obstacle", title: "Least to obstacles", colour: "#0b7f86" },
  { kind: "arms", title: "Least between arms", colour: "#8a3fd6" },
  { kind: "self", title: "Least within a robot", colour: "#8793a3" },
];

/** @param {Pair} pair */
export function ifEarly({ earlyBy = 0 }) {
  if (Math.abs(earlyBy) < 5e-4) return "";
  return `, if that is ${Number(Math.abs(earlyBy).toFixed(3))} s ${earlyBy > 0 ? "early" : "late"}`;
}

/**
 * The parts of the second of a pair, where they are if it is as early as the pair says. This leaves the cell at `time`.
 * @param {import("./cell.js").Cell} cell
 * @param {Pair} pair
 * @param {number} time
 */
function secondOf(cell, { second, earlyBy = 0 }, time) {
  cell.poseAt(time + earlyBy);
  const parts = cell.placed(second);
  cell.poseAt(time);
  return parts;
}

/**
 * This leaves the cell at the mark's time.
 * @param {import("./cell.js").Cell} cell
 * @param {Omit<Mark, "points">} mark
 * @returns {Mark}
 */
function located(cell, mark) {
  const { pair, time, names } = mark;
  const { links, joints, tools, zone } = cell.data.arms[mark.arm];
  cell.poseAt(time);
  if (pair) {
    const outermost = zone?.name === pair.second && outermostPoint(cell.placed(pair.first), zone);
    const points = outermost ? [outermost] : witnessPoints(cell.placed(pair.first), secondOf(cell, pair, time));
    if (points) return { ...mark, points };
  }
  const { frames } = cell.robots[mark.arm];
  const driven = (/** @type {string} */ name) =>
    links.findIndex(({ drive }) => drive && joints[drive.joint].name === name);
  const frame = names.map((name) => frames[driven(name)] ?? cell.frameNamed(name)).find(Boolean) ?? frames[tools[0]];
  return { ...mark, points: frame ? [worldPosition(frame)] : [] };
}

/**
 * A least clearance is the least of the samples that are plotted, so no readout is ever below it.
 * This leaves the cell in some pose.
 * @param {import("./cell.js").Cell} cell
 * @returns {Mark[]}
 */
export function findMarks(cell) {
  const { arms, fault, status, begin, end } = cell.data;
  if (fault) {
    const { time, arm } = fault;
    const pair = gapAt(arms[arm], time)?.contacts[0];
    const names = pair ? [pair.first, pair.second] : fault.names;
    const step = arms[arm].failedStep;
    const value = [step === undefined ? [] : `Step ${step}`, end > begin ? `at ${fixed(time, 2)} s` : []].flat();
    const detail = names.join(" and ") + (pair ? ifEarly(pair) : "");
    return [located(cell, { kind: "fault", title: "Fault", value: value.join(", "), detail, time, arm, pair, names })];
  }
  return (status === "success" ? GAP_KINDS : []).flatMap(({ kind, title }) => {
    const all = arms.flatMap(({ gaps }, arm) =>
      gaps.flatMap(({ time, [kind]: pair }) => (pair ? { time, arm, pair } : [])),
    );
    if (all.length === 0) return [];
    const { time, arm, pair } = all.reduce((best, one) => (one.pair.distance < best.pair.distance - 1e-9 ? one : best));
    const detail = `${pair.first} to ${pair.second}, at ${fixed(time, 2)} s${ifEarly(pair)}`;
    const names = [pair.first, pair.second];
    return located(cell, { kind, title, value: millimetres(pair.distance), detail, time, arm, pair, names });
  });
}

/**
 * Adds a button that leads to a mark.
 * @param {Element} parent
 * @param {Mark} mark
 * @param {(mark: Mark) => void} visit
 */
export function addMarkButton(parent, mark, visit) {
  const button = add(parent, "button");
  button.className = `mark ${mark.kind}`;
  button.title = [mark.title, mark.value, mark.detail].filter(Boolean).join(" · ");
  button.style.setProperty("--mark", GAP_KINDS.find(({ kind }) => kind === mark.kind)?.colour ?? "var(--bad)");
  button.addEventListener("click", () => visit(mark));
  return button;
}
