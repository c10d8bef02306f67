// Where two bodies are nearest, and which points of a cloud a body touches.
import { CloudSolid } from "./solids.js";

/** @typedef {import("./solids.js").Placed} Placed */

/** Of the seeds, how many are improved by projecting onto each body in turn, and how often. */
const SEEDS_IMPROVED = 4;
const PROJECTIONS = 40;
/** Metres. A cloud's points are stored in single precision. */
const TOUCH_TOLERANCE = 2e-5;

/**
 * A point of each body, about as near to each other as any.
 * @param {Placed[]} firsts The parts of one.
 * @param {Placed[]} seconds
 * @returns {THREE.Vector3[] | undefined}
 */
export function witnessPoints(firsts, seconds) {
  const pairs = firsts
    .flatMap((a) => seconds.map((b) => ({ a, b, apart: a.centre.distanceTo(b.centre) - a.radius - b.radius })))
    .sort((one, other) => one.apart - other.apart);
  let [best, least] = [/** @type {THREE.Vector3[] | undefined} */ (undefined), Infinity];
  for (const { a, b, apart } of pairs) {
    if (apart >= least || least === 0) break;
    const seeds = [...a.seeds(), ...b.seeds().map((seed) => a.nearest(seed))]
      .map((seed) => ({ seed, distance: b.nearest(seed).distanceTo(seed) }))
      .sort((one, other) => one.distance - other.distance);
    for (let { seed } of seeds.slice(0, SEEDS_IMPROVED)) {
      for (let round = 0; round < PROJECTIONS; ++round) seed = a.nearest(b.nearest(seed));
      const other = b.nearest(seed);
      if (other.distanceTo(seed) < least - 1e-9) [best, least] = [[seed, other], other.distanceTo(seed)];
    }
  }
  return best;
}

/**
 * The point of a body that is nearest to leaving a zone, or farthest out of it.
 * @param {Placed[]} parts
 * @param {ZoneData} zone
 * @returns {THREE.Vector3 | undefined}
 */
export function outermostPoint(parts, { size, pose }) {
  const unturn = new THREE.Quaternion().fromArray(pose, 3).conjugate();
  /** @type {(point: THREE.Vector3) => number} */
  const beyond = (point) => {
    const local = point.clone().sub(new THREE.Vector3().fromArray(pose)).applyQuaternion(unturn);
    return Math.max(...size.map((side, axis) => Math.abs(local.getComponent(axis)) - side / 2));
  };
  return parts.flatMap((part) => part.seeds()).sort((one, other) => beyond(other) - beyond(one))[0];
}

/**
 * The points of a cloud that are within a margin of a body.
 * @param {Placed} cloud
 * @param {Placed[]} parts Of the body.
 * @param {number} margin
 * @param {number} slack How much farther off the nearest may be, to count when none is that near.
 * @returns {number[]}
 */
export function touchingPoints({ solid, toLocal, toWorld }, parts, margin, slack) {
  if (!(solid instanceof CloudSolid)) return [];
  /** @type {Map<number, number>} */
  const gaps = new Map();
  for (const part of parts) {
    const toCloud = toLocal.clone().multiply(part.toWorld);
    const reach = part.solid.box.clone().applyMatrix4(toCloud);
    reach.expandByScalar(margin + slack);
    /** @type {(point: THREE.Vector3) => THREE.Vector3} In the cloud's frame. */
    const onPart = (point) => part.nearest(point.clone().applyMatrix4(toWorld)).applyMatrix4(toLocal);
    solid.tree.search(
      (box) => (box.intersectsBox(reach) ? 0 : 1),
      () => 1,
      (item) => {
        if (!solid.boxOf(item).intersectsBox(reach)) return;
        let near = onPart(solid.centreOf(item));
        for (let round = 0; solid.isCubes && round < 8; ++round) near = onPart(solid.nearestOn(item, near));
        gaps.set(item, Math.min(gaps.get(item) ?? Infinity, solid.nearestOn(item, near).distanceTo(near)));
      },
    );
  }
  const least = [...gaps.values()].reduce((low, gap) => Math.min(low, gap), margin + slack);
  return [...gaps].filter(([, gap]) => gap <= Math.max(margin, least) + TOUCH_TOLERANCE).map(([item]) => item);
}
