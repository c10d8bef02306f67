// Where the tools go, and the poses and paths that goals ask for. Each rides on its frame.
import { indexAt, sampleStage, stageAt } from "./motion.js";
import { floats, setPose } from "./shapes.js";

const TRACE_STEPS = 600;
/** More, so that each move of a long task is still a curve. */
const TRACE_STEPS_A_STAGE = 20;
/** Shared by the traces along paths, which have more corners than a free move. */
const PATH_TRACE_STEPS = 4000;
const TRACE_SIDES = 8;
/** By arm. */
const TRACE_COLOURS = [0xf2711c, 0x14a06c, 0x12a5c4, 0x8c6239];

/** @typedef {{frame: Anchor, samples: {time: number, point: THREE.Vector3}[]}} Track */

/**
 * @param {Track} track
 * @param {number} time
 * @param {THREE.Vector3} point Left out if the tool has hardly moved.
 */
function extend({ samples }, time, point) {
  if (samples.length === 0 || point.distanceTo(samples[samples.length - 1].point) > 1e-4) samples.push({ time, point });
}

/**
 * Each tool's way through the world, but in the frame of a path for the move that follows it. This leaves the cell in
 * some pose.
 * @param {import("./cell.js").Cell} cell
 * @param {number} arm
 * @returns {Track[]}
 */
function toolTracks(cell, arm) {
  const { data } = cell;
  const { traces, stages, tools } = data.arms[arm];
  const robot = cell.robots[arm];
  const duration = data.end - data.begin;
  /** @type {Track[]} */
  const tracks = [];
  const edges = [data.begin, ...traces.flatMap(({ begin, end }) => [begin, end]), data.end];
  for (let i = 0; i < edges.length && duration > 0; i += 2) {
    const span = edges[i + 1] - edges[i];
    const steps = Math.ceil((TRACE_STEPS + TRACE_STEPS_A_STAGE * stages.length) * (span / duration));
    /** @type {Track[]} */
    const free = tools.map(() => ({ frame: {}, samples: [] }));
    for (let step = 0; step <= steps && steps > 0; ++step) {
      const time = edges[i] + (span * step) / steps;
      robot.pose(sampleStage(stageAt(data.arms[arm], time), time).positions);
      free.forEach((track, index) => extend(track, time, robot.position(tools[index])));
    }
    tracks.push(...free);
  }
  for (const { stage, tool, frame, begin, end } of traces) {
    const track = { frame, samples: [] };
    const steps = end > begin ? Math.ceil(PATH_TRACE_STEPS * ((end - begin) / duration)) : 1;
    for (let step = 0; step <= steps; ++step) {
      const time = begin + ((end - begin) * step) / steps;
      if (arm > 0) cell.poseAt(time); // The first arm's stages place the bodies that no arm owns.
      cell.pose(arm, stages[stage], sampleStage(stages[stage], time).positions, time);
      extend(track, time, cell.positionIn(arm, frame, tool));
    }
    tracks.push(track);
  }
  return tracks.filter(({ samples }) => samples.length > 1);
}

/**
 * In the path's frame.
 * @param {PathData} path
 */
export function pathPoints(path) {
  const values = floats(path.points);
  return Array.from({ length: values.length / 3 }, (_, i) => new THREE.Vector3().fromArray(values, 3 * i));
}

/**
 * A tube with a ring at each point. WebGL's lines are only one pixel wide.
 * @param {THREE.Vector3[]} points
 * @param {number} radius
 */
export function tube(points, radius) {
  const curve = new THREE.CatmullRomCurve3(points);
  curve.getUtoTmapping = (u) => u;
  return new THREE.TubeBufferGeometry(curve, points.length - 1, radius, TRACE_SIDES);
}

/**
 * @param {THREE.Vector3} point
 * @param {number} radius
 * @param {THREE.Material} material
 */
function dot(point, radius, material) {
  const ball = new THREE.Mesh(new THREE.SphereBufferGeometry(radius, 16, 12), material);
  ball.position.copy(point);
  return ball;
}

/** @param {number} hex In sRGB. */
export function flat(hex, opacity = 1) {
  const color = new THREE.Color(hex).convertSRGBToLinear();
  return new THREE.MeshBasicMaterial({ color, opacity, transparent: opacity < 1 });
}

export class Trace {
  /**
   * @param {import("./cell.js").Cell} cell
   * @param {number} arm
   * @param {number} size Of the scene.
   */
  constructor(cell, arm, size) {
    const { paths, targets } = cell.data.arms[arm];
    this.arm = arm;
    this.cell = cell;
    this.size = size;
    /** @type {THREE.Object3D[]} */
    this.objects = [];
    const colour = TRACE_COLOURS[arm % TRACE_COLOURS.length];
    const [ahead, behind] = [flat(colour, 0.4), flat(colour)];
    this.travelled = toolTracks(cell, arm).map(({ frame, samples }) => {
      const points = samples.map(({ point }) => point);
      const geometry = tube(points, size / 420);
      this.mount(frame, new THREE.Mesh(tube(points, size / 700), ahead), new THREE.Mesh(geometry, behind));
      for (const end of [points[0], points[points.length - 1]]) this.mount(frame, dot(end, size / 170, behind));
      return { samples, geometry };
    });
    for (const path of paths) this.addPath(path);
    for (const { frame, pose } of targets) {
      const axes = new THREE.Group();
      [0xc02020, 0x108a30, 0x1040d0].forEach((axisColor, axis) => {
        const rod = new THREE.Mesh(new THREE.BoxBufferGeometry(), new THREE.MeshBasicMaterial({ color: axisColor }));
        rod.scale.setScalar(size / 450).setComponent(axis, size / 24);
        rod.position.setComponent(axis, size / 48);
        axes.add(rod);
      });
      setPose(axes, pose);
      this.mount(frame, axes);
    }
  }

  /**
   * @param {Anchor} frame
   * @param {THREE.Object3D[]} objects
   */
  mount(frame, ...objects) {
    this.cell.frameOf(this.arm, frame).add(...objects);
    this.objects.push(...objects);
  }

  /**
   * Blue as far as the tool gets, and magenta from there on: red is for what it collides with.
   * @param {PathData} path
   */
  addPath(path) {
    const points = pathPoints(path);
    const stop = path.stop ?? points.length - 1;
    const [followed, missed] = [flat(0x1f4fe0), flat(0xff3cf0)];
    [points.slice(0, stop + 1), points.slice(stop)].forEach((part, index) => {
      const distinct = part.filter((point, i) => i === 0 || !point.equals(part[i - 1]));
      const material = index === 0 ? followed : missed;
      if (distinct.length > 1) this.mount(path.frame, new THREE.Mesh(tube(distinct, this.size / 520), material));
    });
    if (path.stop === undefined) return;
    // It is at the tool's tip, which may well be inside something.
    const mark = dot(points[stop], this.size / 130, Object.assign(flat(0xff3cf0, 0.9), { depthTest: false }));
    mark.renderOrder = 3;
    this.mount(path.frame, mark);
  }

  /**
   * @param {number} time
   * @param {boolean} visible
   */
  show(time, visible) {
    for (const object of this.objects) object.visible = visible;
    for (const { samples, geometry } of this.travelled) {
      geometry.setDrawRange(0, 6 * TRACE_SIDES * indexAt(samples, time, (sample) => sample.time));
    }
  }
}
