// Shapes as solids that points and rays can be tried against. They only place marks: distances come with the page.
import { floats } from "./shapes.js";
import { BoxTree } from "./tree.js";

/**
 * In the shape's own frame.
 * @typedef {object} Solid
 * @property {THREE.Box3} box
 * @property {(point: THREE.Vector3) => THREE.Vector3} nearest Its point that is nearest to another.
 * @property {(ray: THREE.Ray, far: number) => boolean} meets Whether a ray does, within a length.
 * @property {() => THREE.Vector3[]} seeds Some points from all over it.
 */

/** More find the nearest points of two meshes more surely, and more slowly. */
const MOST_SEEDS = 150;
const MOST_RAY_STEPS = 60;

/**
 * How far a ray goes before it is in a box.
 * @param {THREE.Ray} ray
 * @param {THREE.Box3} box
 */
function entry(ray, box) {
  if (box.containsPoint(ray.origin)) return 0;
  return ray.intersectBox(box, new THREE.Vector3())?.distanceTo(ray.origin) ?? Infinity;
}

/**
 * @param {Float32Array} values
 * @returns {THREE.Vector3[]}
 */
function someOf(values) {
  const count = Math.min(values.length / 3, MOST_SEEDS);
  const place = (/** @type {number} */ i) => 3 * Math.floor((i * values.length) / 3 / count);
  return Array.from({ length: count }, (_, i) => new THREE.Vector3().fromArray(values, place(i)));
}

/**
 * @param {number[]} size Of its box.
 * @param {Solid["nearest"]} [rounded] If it is not that box.
 * @returns {Solid}
 */
function convexSolid(size, rounded) {
  const box = new THREE.Box3().setFromCenterAndSize(new THREE.Vector3(), new THREE.Vector3().fromArray(size));
  const nearest = rounded ?? ((point) => box.clampPoint(point, new THREE.Vector3()));
  const steps = [0, -1, 1];
  const grid = steps.flatMap((x) => steps.flatMap((y) => steps.map((z) => new THREE.Vector3(x, y, z))));
  return {
    box,
    nearest,
    seeds: () => grid.map((corner) => nearest(corner.clone().multiply(box.max))),
    meets: (ray, far) => {
      const point = new THREE.Vector3();
      for (let step = 0, along = entry(ray, box); step < MOST_RAY_STEPS && along < far; ++step) {
        const gap = nearest(ray.at(along, point)).distanceTo(point);
        if (gap < 1e-5) return true;
        along += gap;
      }
      return false;
    },
  };
}

/**
 * @param {number} radius
 * @param {number} length
 */
function capsuleSolid(radius, length) {
  return convexSolid([2 * radius, 2 * radius, length + 2 * radius], (point) => {
    const core = new THREE.Vector3(0, 0, Math.max(-length / 2, Math.min(point.z, length / 2)));
    return point.clone().sub(core).clampLength(0, radius).add(core);
  });
}

/** @param {Float32Array} corners Three to a triangle. */
function meshSolid(corners) {
  const [triangle, hit] = [new THREE.Triangle(), new THREE.Vector3()];
  /** @type {(item: number) => THREE.Vector3[]} Sets `triangle`. */
  const load = (item) => [triangle.a, triangle.b, triangle.c].map((at, i) => at.fromArray(corners, 9 * item + 3 * i));
  const tree = new BoxTree(corners.length / 9, (item, box) => box.setFromPoints(load(item)));
  /** @type {(ray: THREE.Ray, far: number) => number} */
  const crossings = (ray, far) => {
    let count = 0;
    tree.search(
      (box) => entry(ray, box),
      () => far,
      (item) => {
        const [a, b, c] = load(item);
        if (ray.intersectTriangle(a, b, c, false, hit) && hit.distanceTo(ray.origin) < far) ++count;
      },
    );
    return count;
  };
  // Both ways, since an open mesh has no inside.
  const ways = [1, -1].map((sign) => new THREE.Vector3(0.37, 0.53, 0.76).setLength(sign));
  /** @type {Solid["nearest"]} */
  const nearest = (point) => {
    const isInside = (/** @type {THREE.Vector3} */ way) => crossings(new THREE.Ray(point, way), Infinity) % 2 === 1;
    const best = point.clone();
    if (tree.root.box.containsPoint(point) && ways.every(isInside)) return best;
    let least = Infinity;
    tree.search(
      (box) => box.distanceToPoint(point),
      () => least,
      (item) => {
        load(item);
        const distance = triangle.closestPointToPoint(point, hit).distanceTo(point);
        if (distance < least) least = best.copy(hit).distanceTo(point);
      },
    );
    return best;
  };
  /** @type {Solid["meets"]} */
  const meets = (ray, far) => crossings(ray, far) > 0;
  return { box: tree.root.box, nearest, meets, seeds: () => someOf(corners) };
}

export class CloudSolid {
  /** @param {Cloud} cloud */
  constructor(cloud) {
    this.isCubes = cloud.type === "cubes";
    this.centres = floats(cloud.centres);
    this.widths = floats(cloud.widths);
    this.tree = new BoxTree(this.widths.length, (item, box) => this.boxOf(item, box));
    this.box = this.tree.root.box;
  }

  /** @param {number} item */
  centreOf(item) {
    return new THREE.Vector3().fromArray(this.centres, 3 * item);
  }

  /** @param {number} item */
  boxOf(item, box = new THREE.Box3()) {
    box.max.copy(box.min.fromArray(this.centres, 3 * item));
    return box.expandByScalar(this.widths[item] / 2);
  }

  /**
   * @param {number} item
   * @param {THREE.Vector3} point
   */
  nearestOn(item, point) {
    if (this.isCubes) return this.boxOf(item).clampPoint(point, new THREE.Vector3());
    const ball = new THREE.Sphere(this.centreOf(item), this.widths[item] / 2);
    return ball.clampPoint(point, new THREE.Vector3());
  }

  /** @param {THREE.Vector3} point */
  nearest(point) {
    let [best, least] = [point.clone(), Infinity];
    this.tree.search(
      (box) => box.distanceToPoint(point),
      () => least,
      (item) => {
        const near = this.nearestOn(item, point);
        if (near.distanceTo(point) < least) [best, least] = [near, near.distanceTo(point)];
      },
    );
    return best;
  }

  /**
   * @param {THREE.Ray} ray
   * @param {number} far
   */
  meets(ray, far) {
    let met = false;
    this.tree.search(
      (box) => entry(ray, box),
      () => (met ? 0 : far),
      (item) => void (met ||= entry(ray, this.boxOf(item)) < far),
    );
    return met;
  }

  seeds() {
    return someOf(this.centres);
  }
}

/** @type {WeakMap<object, Solid>} By shape, or by geometry for a mesh. */
const knownSolids = new WeakMap();

/**
 * @param {Shape} shape
 * @param {THREE.BufferGeometry} geometry As it is drawn.
 * @returns {Solid}
 */
function makeSolid(shape, geometry) {
  switch (shape.type) {
    case "box":
      return convexSolid(shape.size);
    case "sphere":
      return capsuleSolid(shape.radius, 0);
    case "capsule":
      return capsuleSolid(shape.radius, shape.length);
    case "cylinder":
      return convexSolid([2 * shape.radius, 2 * shape.radius, shape.length], (point) => {
        const height = Math.max(-shape.length / 2, Math.min(point.z, shape.length / 2));
        return point.clone().setZ(0).clampLength(0, shape.radius).setZ(height);
      });
    case "mesh":
      return meshSolid(/** @type {Float32Array} */ (geometry.getAttribute("position").array));
    default:
      return new CloudSolid(shape);
  }
}

/** A piece of the cell, in the world as it is now. */
export class Placed {
  /** @param {import("./cell.js").Piece} piece The world matrix of its frame is up to date. */
  constructor(piece) {
    const { object, shape } = piece;
    const geometry = /** @type {THREE.BufferGeometry} */ (/** @type {THREE.Mesh} */ (object).geometry);
    const key = shape.type === "mesh" ? geometry : shape;
    this.piece = piece;
    this.solid = knownSolids.get(key) ?? makeSolid(shape, geometry);
    knownSolids.set(key, this.solid);
    this.toWorld = new THREE.Matrix4().compose(object.position, object.quaternion, new THREE.Vector3(1, 1, 1));
    this.toWorld.premultiply(object.parent?.matrixWorld ?? new THREE.Matrix4());
    this.toLocal = new THREE.Matrix4().getInverse(this.toWorld);
    this.centre = this.solid.box.getCenter(new THREE.Vector3()).applyMatrix4(this.toWorld);
    this.radius = this.solid.box.getSize(new THREE.Vector3()).length() / 2;
  }

  /** @param {THREE.Vector3} point */
  nearest(point) {
    return this.solid.nearest(point.clone().applyMatrix4(this.toLocal)).applyMatrix4(this.toWorld);
  }

  seeds() {
    return this.solid.seeds().map((seed) => seed.applyMatrix4(this.toWorld));
  }

  /**
   * @param {THREE.Ray} ray
   * @param {number} far
   */
  meets(ray, far) {
    if (ray.distanceToPoint(this.centre) > this.radius) return false;
    return this.solid.meets(ray.clone().applyMatrix4(this.toLocal), far);
  }
}
