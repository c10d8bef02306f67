// The paths of the tools, and the poses that goals ask for.
import { Skeleton } from "./cell.js";
import { indexAt, sampleStage, stageAt } from "./motion.js";
import { setPose } from "./shapes.js";

const TRACE_STEPS = 600;
const TRACE_SIDES = 8;

/**
 * @param {PageData} data
 * @returns {{time: number, point: THREE.Vector3}[][]} For each tool that moves, distinct points along its path.
 */
export function toolPaths(data) {
  const skeleton = new Skeleton(data.links);
  /** @type {{time: number, point: THREE.Vector3}[][]} */
  const paths = data.tools.map(() => []);
  for (let step = 0; step <= TRACE_STEPS; ++step) {
    const time = (data.duration * step * (1 - 1e-9)) / TRACE_STEPS; // A failed task ends in a jump to its goal.
    skeleton.pose(sampleStage(stageAt(data, time), time).positions);
    paths.forEach((path, index) => {
      const point = skeleton.position(data.tools[index]);
      if (path.length === 0 || point.distanceTo(path[path.length - 1].point) > 1e-4) path.push({ time, point });
    });
  }
  return paths.filter((path) => path.length > 1);
}

/**
 * A tube with a ring at each point. WebGL's lines are only one pixel wide.
 * @param {THREE.Vector3[]} points
 * @param {number} radius
 */
function tube(points, radius) {
  const curve = new THREE.CatmullRomCurve3(points);
  curve.getUtoTmapping = (u) => u;
  return new THREE.TubeBufferGeometry(curve, points.length - 1, radius, TRACE_SIDES);
}

export class Trace {
  /**
   * @param {ReturnType<typeof toolPaths>} paths
   * @param {Pose[]} targets
   * @param {number} size Of the scene.
   */
  constructor(paths, targets, size) {
    this.root = new THREE.Group();
    const color = new THREE.Color(0xf2711c).convertSRGBToLinear();
    const ahead = new THREE.MeshBasicMaterial({ color, transparent: true, opacity: 0.4 });
    const behind = new THREE.MeshBasicMaterial({ color });
    this.travelled = paths.map((path) => {
      const points = path.map(({ point }) => point);
      const geometry = tube(points, size / 420);
      this.root.add(new THREE.Mesh(tube(points, size / 700), ahead), new THREE.Mesh(geometry, behind));
      for (const end of [points[0], points[points.length - 1]]) {
        const dot = new THREE.Mesh(new THREE.SphereBufferGeometry(size / 170, 16, 12), behind);
        dot.position.copy(end);
        this.root.add(dot);
      }
      return { path, geometry };
    });
    for (const target of targets) {
      const axes = new THREE.Group();
      [0xc02020, 0x108a30, 0x1040d0].forEach((axisColor, axis) => {
        const rod = new THREE.Mesh(new THREE.BoxBufferGeometry(), new THREE.MeshBasicMaterial({ color: axisColor }));
        rod.scale.setScalar(size / 450).setComponent(axis, size / 24);
        rod.position.setComponent(axis, size / 48);
        axes.add(rod);
      });
      setPose(axes, target);
      this.root.add(axes);
    }
  }

  /** @param {number} time */
  seek(time) {
    for (const { path, geometry } of this.travelled) {
      geometry.setDrawRange(0, 6 * TRACE_SIDES * indexAt(path, time, (sample) => sample.time));
    }
  }
}
