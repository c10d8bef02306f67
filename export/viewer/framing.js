// What the camera looks at first, and from where.
import { worldPosition } from "./cell.js";
import { boundsOf } from "./shapes.js";
import { Placed } from "./solids.js";
import { pathPoints } from "./trace.js";

const ELEVATION = 0.42;
const AZIMUTHS = 16;
/** With more obstacles than this, it takes too long to find which of them are in the way. */
const MOST_OCCLUDERS = 2000;
/** Metres. A fault is on a surface, which does not hide it from the front. */
const OFF_THE_SURFACE = 0.002;

/**
 * Where the robots go. This leaves the cell in some pose.
 * @param {import("./cell.js").Cell} cell
 * @param {import("./marks.js").Mark[]} marks
 * @returns {{bounds: THREE.Box3, sights: THREE.Vector3[]}} Their bounds, and points that ought to be seen.
 */
export function sweep(cell, marks) {
  const { data } = cell;
  const bounds = new THREE.Box3();
  /** @type {THREE.Vector3[]} */
  const sights = [];
  const objects = cell.objects("visual", "collision", "carried");
  /** @type {(weight: number) => void} */
  const visit = (weight) => {
    cell.root.updateMatrixWorld();
    const boxes = objects.map(boundsOf);
    for (const box of boxes) bounds.union(box);
    const stride = Math.ceil(boxes.length / 4);
    sights.push(...boxes.filter((_, i) => i % stride === 0).map((box) => box.getCenter(new THREE.Vector3())));
    const tools = data.arms.flatMap((arm, index) => arm.tools.map((tool) => cell.robots[index].position(tool)));
    for (let i = 0; i < weight; ++i) sights.push(...tools);
  };
  const steps = data.end > data.begin ? 12 : 0;
  for (let step = 0; step <= steps; ++step) {
    cell.poseAt(data.end - ((data.end - data.begin) * step) / Math.max(steps, 1));
    visit(step === 0 ? 10 : 2);
  }
  data.arms.forEach(({ targets, paths, ghost, stages }, arm) => {
    /** @type {(frame: Anchor, point: THREE.Vector3) => void} */
    const include = (frame, point) => void bounds.expandByPoint(cell.frameOf(arm, frame).localToWorld(point));
    for (const { frame, pose } of targets) include(frame, new THREE.Vector3().fromArray(pose));
    for (const path of paths) for (const point of pathPoints(path)) include(path.frame, point);
    if (!ghost) return;
    cell.pose(arm, stages[0], ghost.values, data.begin);
    visit(1);
  });
  for (const { xyz } of data.reach?.places ?? []) bounds.expandByPoint(new THREE.Vector3().fromArray(xyz));
  // The page opens on a fault, so that counts for as much as all the rest.
  const fault = marks.find(({ kind }) => kind === "fault")?.points[0];
  if (fault) {
    sights.push(...sights.map(() => fault));
    cell.poseAt(data.fault?.time ?? 0);
    visit(1);
  }
  if (bounds.isEmpty()) bounds.setFromPoints(cell.robots.flatMap(({ frames }) => frames.map(worldPosition)));
  return { bounds: bounds.expandByScalar(0.02), sights };
}

/**
 * The robot's bounds, with as much of the obstacles as is near them.
 * @param {THREE.Box3} swept
 * @param {THREE.Object3D[]} obstacles
 */
export function withSurroundings(swept, obstacles) {
  const near = swept.clone().expandByScalar(swept.getSize(new THREE.Vector3()).length() / 8);
  const bounds = swept.clone();
  for (const box of obstacles.map(boundsOf)) if (box.intersectsBox(near)) bounds.union(box.intersect(near));
  return bounds;
}

/**
 * The direction from which the fewest of `sights` are hidden. Wide and diagonal views are preferred.
 * @param {import("./cell.js").Cell} cell
 * @param {THREE.Vector3[]} sights
 */
export function bestDirection(cell, sights) {
  /** @type {(direction: THREE.Vector3, parts: Placed[]) => number} */
  const shareSeen = (direction, parts) => {
    const hidden = sights.filter((sight) => {
      const ray = new THREE.Ray(sight.clone().addScaledVector(direction, OFF_THE_SURFACE), direction);
      return parts.some((part) => part.meets(ray, Infinity));
    });
    return 1 - hidden.length / Math.max(sights.length, 1);
  };
  /** @type {(pieces: import("./cell.js").Piece[]) => Placed[]} */
  const occluders = (pieces) => (pieces.length > MOST_OCCLUDERS ? [] : pieces.map((piece) => new Placed(piece)));
  const walls = occluders(cell.pieces.filter(({ role }) => role === "obstacle"));
  const trunk = cell.robots.flatMap((_, index) => {
    const robot = cell.pieces.filter(({ role, arm }) => role === "collision" && arm === index);
    return occluders(robot.slice(0, robot.length / 2));
  });
  const size = new THREE.Box3().setFromPoints(sights).getSize(new THREE.Vector3()).length() + 1e-6;
  const views = Array.from({ length: AZIMUTHS }, (_, index) => {
    const azimuth = (2 * Math.PI * (index + 0.5)) / AZIMUTHS; // Never square on to a wall.
    const direction = new THREE.Vector3(Math.cos(azimuth), Math.sin(azimuth), Math.tan(ELEVATION)).normalize();
    const across = sights.map((sight) => sight.y * Math.cos(azimuth) - sight.x * Math.sin(azimuth));
    const width = (Math.max(...across) - Math.min(...across)) / size;
    const seen = shareSeen(direction, walls) + shareSeen(direction, trunk);
    const score = seen + 0.15 * width + 0.15 * Math.abs(Math.sin(2 * azimuth));
    return { direction, score };
  });
  return views.reduce((best, view) => (view.score > best.score ? view : best)).direction;
}
