// What the camera looks at first, and from where.
import { sampleStage, stageAt } from "./motion.js";
import { pathPoints } from "./trace.js";

const ELEVATION = 0.42;
const AZIMUTHS = 16;
/** With more obstacles than this, it takes too long to find which of them are in the way. */
const MOST_OCCLUDERS = 2000;

/**
 * The box around an object's own shape, in the world.
 * @param {THREE.Object3D} object
 */
export function boundsOf(object) {
  const { geometry } = /** @type {THREE.Mesh} */ (object);
  if (!geometry.boundingBox) geometry.computeBoundingBox();
  return geometry.boundingBox.clone().applyMatrix4(object.matrixWorld);
}

/**
 * Where the robot goes. This leaves the cell in some pose.
 * @param {PageData} data
 * @param {import("./cell.js").Cell} cell
 * @returns {{bounds: THREE.Box3, sights: THREE.Vector3[]}} Its bounds, and points that ought to be seen.
 */
export function sweep(data, cell) {
  const bounds = new THREE.Box3();
  /** @type {THREE.Vector3[]} */
  const sights = [];
  const objects = cell.objects("visual", "collision", "carried");
  /** @type {(stage: Stage, values: number[], weight: number) => void} */
  const visit = (stage, values, weight) => {
    cell.pose(stage, values);
    cell.root.updateMatrixWorld();
    const boxes = objects.map(boundsOf);
    for (const box of boxes) bounds.union(box);
    const stride = Math.ceil(boxes.length / 4);
    sights.push(...boxes.filter((_, i) => i % stride === 0).map((box) => box.getCenter(new THREE.Vector3())));
    for (let i = 0; i < weight; ++i) sights.push(...data.tools.map((tool) => cell.robot.position(tool)));
  };
  const steps = data.duration > 0 ? 12 : 0;
  for (let step = 0; step <= steps; ++step) {
    const time = data.duration * (1 - step / Math.max(steps, 1));
    visit(stageAt(data, time), sampleStage(stageAt(data, time), time).positions, step === 0 ? 10 : 2);
  }
  /** @type {(frame: Anchor, point: THREE.Vector3) => void} */
  const include = (frame, point) => void bounds.expandByPoint(cell.frameOf(frame).localToWorld(point));
  for (const { frame, pose } of data.targets) include(frame, new THREE.Vector3().fromArray(pose));
  for (const path of data.paths) for (const point of pathPoints(path)) include(path.frame, point);
  if (data.ghost) visit(data.stages[0], data.ghost.values, 1);
  if (bounds.isEmpty()) bounds.setFromPoints(data.links.map((_, link) => cell.robot.position(link)));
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
 * Those of `objects` that a ray can be tried against quickly.
 * @param {THREE.Object3D[]} objects
 */
function occluders(objects) {
  if (objects.length > MOST_OCCLUDERS) return [];
  return objects.filter((object) => {
    const { geometry } = /** @type {THREE.Mesh} */ (object);
    const corners = /** @type {THREE.BufferGeometry} */ (geometry).getAttribute("position").count;
    return object instanceof THREE.Mesh && corners < 10000;
  });
}

/**
 * The direction from which the fewest of `sights` are hidden, with the share of them that the obstacles leave in view.
 * Wide and diagonal views are preferred.
 * @param {THREE.Vector3[]} sights
 * @param {THREE.Object3D[]} obstacles
 * @param {THREE.Object3D[]} robot From its base outwards.
 */
export function bestDirection(sights, obstacles, robot) {
  const ray = new THREE.Raycaster();
  /** @type {(direction: THREE.Vector3, objects: THREE.Object3D[]) => number} */
  const shareSeen = (direction, objects) => {
    const hidden = sights.filter((sight) => {
      ray.set(sight, direction);
      return ray.intersectObjects(objects).length > 0;
    });
    return 1 - hidden.length / Math.max(sights.length, 1);
  };
  const [walls, trunk] = [occluders(obstacles), occluders(robot.slice(0, robot.length / 2))];
  const size = new THREE.Box3().setFromPoints(sights).getSize(new THREE.Vector3()).length() + 1e-6;
  const views = Array.from({ length: AZIMUTHS }, (_, index) => {
    const azimuth = (2 * Math.PI * (index + 0.5)) / AZIMUTHS; // Never square on to a wall.
    const direction = new THREE.Vector3(Math.cos(azimuth), Math.sin(azimuth), Math.tan(ELEVATION)).normalize();
    const across = sights.map((sight) => sight.y * Math.cos(azimuth) - sight.x * Math.sin(azimuth));
    const width = (Math.max(...across) - Math.min(...across)) / size;
    const seen = shareSeen(direction, walls);
    const score = seen + shareSeen(direction, trunk) + 0.15 * width + 0.15 * Math.abs(Math.sin(2 * azimuth));
    return { direction, seen, score };
  });
  return views.reduce((best, view) => (view.score > best.score ? view : best));
}
