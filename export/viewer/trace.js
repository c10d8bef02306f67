// Where the tools go, and the poses and paths that goals ask for. Each rides on its frame.
import { indexAt, sampleStage, stageAt } from "./motion.js";
import { decode, setPose } from "./shapes.js";

const TRACE_STEPS = 600;
/** More, so that each move of a long task is still a curve. */
const TRACE_STEPS_A_STAGE = 20;
/** Shared by the traces along paths, which have more corners than a free move. */
const PATH_TRACE_STEPS = 4000;
const TRACE_SIDES = 8;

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
 * @param {PageData} data
 * @param {import("./cell.js").Cell} cell
 * @returns {Track[]}
 */
export function toolTracks(data, cell) {
  /** @type {Track[]} */
  const tracks = [];
  const edges = [0, ...data.traces.flatMap(({ begin, end }) => [begin, end]), data.duration];
  for (let i = 0; i < edges.length && data.duration > 0; i += 2) {
    const span = edges[i + 1] - edges[i];
    const steps = Math.ceil((TRACE_STEPS + TRACE_STEPS_A_STAGE * data.stages.length) * (span / data.duration));
    /** @type {Track[]} */
    const free = data.tools.map(() => ({ frame: {}, samples: [] }));
    for (let step = 0; step <= steps && steps > 0; ++step) {
      const time = edges[i] + (span * step) / steps;
      cell.robot.pose(sampleStage(stageAt(data, time), time).positions);
      free.forEach((track, index) => extend(track, time, cell.robot.position(data.tools[index])));
    }
    tracks.push(...free);
  }
  for (const { stage, tool, frame, begin, end } of data.traces) {
    const track = { frame, samples: [] };
    const steps = end > begin ? Math.ceil(PATH_TRACE_STEPS * ((end - begin) / data.duration)) : 1;
    for (let step = 0; step <= steps; ++step) {
      const time = begin + ((end - begin) * step) / steps;
      cell.pose(data.stages[stage], sampleStage(data.stages[stage], time).positions);
      extend(track, time, cell.positionIn(frame, tool));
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
  const values = new Float32Array(decode(path.points));
  return Array.from({ length: values.length / 3 }, (_, i) => new THREE.Vector3().fromArray(values, 3 * i));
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
function flat(hex, opacity = 1) {
  const color = new THREE.Color(hex).convertSRGBToLinear();
  return new THREE.MeshBasicMaterial({ color, opacity, transparent: opacity < 1 });
}

export class Trace {
  /**
   * @param {PageData} data
   * @param {import("./cell.js").Cell} cell
   * @param {number} size Of the scene.
   */
  constructor(data, cell, size) {
    this.cell = cell;
    this.size = size;
    /** @type {THREE.Object3D[]} */
    this.objects = [];
    const [ahead, behind] = [flat(0xf2711c, 0.4), flat(0xf2711c)];
    this.travelled = toolTracks(data, cell).map(({ frame, samples }) => {
      const points = samples.map(({ point }) => point);
      const geometry = tube(points, size / 420);
      this.mount(frame, new THREE.Mesh(tube(points, size / 700), ahead), new THREE.Mesh(geometry, behind));
      for (const end of [points[0], points[points.length - 1]]) this.mount(frame, dot(end, size / 170, behind));
      return { samples, geometry };
    });
    for (const path of data.paths) this.addPath(path);
    for (const { frame, pose } of data.targets) {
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
    this.cell.frameOf(frame).add(...objects);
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
