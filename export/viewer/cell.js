// The robot and the bodies around it, posed and coloured.
import { Shapes, setPose } from "./shapes.js";

const COLOURS = {
  link: [0.9, 0.91, 0.92, 1],
  collision: [0.36, 0.62, 0.86, 1],
  obstacle: [0.7, 0.74, 0.8, 1],
  smallObstacle: [0.36, 0.55, 0.85, 1],
  cloud: [0.47, 0.58, 0.76, 1],
  carried: [0.96, 0.65, 0.16, 1],
  zone: [0.04, 0.5, 0.53, 1],
  contact: [0.9, 0.1, 0.1, 1],
};
const SEE_THROUGH_OPACITY = 0.3;
/** With more bodies than this, outlines cost more than they show. */
const MOST_OUTLINED = 1000;

/** @param {THREE.Object3D} frame */
export function worldPosition(frame) {
  frame.updateWorldMatrix(true, false);
  return new THREE.Vector3().setFromMatrixPosition(frame.matrixWorld);
}

/**
 * Small things stand out from the furniture.
 * @param {Shape} shape
 */
function obstacleColour(shape) {
  if ("centres" in shape) return COLOURS.cloud;
  if (shape.type === "mesh") return COLOURS.obstacle;
  const sides = shape.type === "box" ? shape.size : [2 * shape.radius, "length" in shape ? shape.length : 0];
  return Math.max(...sides) < 0.3 ? COLOURS.smallObstacle : COLOURS.obstacle;
}

/** @param {ZoneData} zone */
function wireBox({ name, size, pose }) {
  const edges = new THREE.EdgesGeometry(new THREE.BoxBufferGeometry(size[0], size[1], size[2]));
  const box = new THREE.LineSegments(edges, new THREE.LineBasicMaterial());
  box.name = name;
  setPose(box, pose);
  return box;
}

/**
 * @param {THREE.Object3D} frame
 * @param {Keyframe3[]} motion
 * @param {number} time
 */
function setPoseAt(frame, motion, time) {
  const next = motion.findIndex((key) => key.time > time);
  const from = motion[next < 0 ? motion.length - 1 : Math.max(next - 1, 0)];
  setPose(frame, from.pose);
  if (next <= 0) return;
  const target = new THREE.Object3D();
  setPose(target, motion[next].pose);
  const share = (time - from.time) / (motion[next].time - from.time);
  frame.position.lerp(target.position, share);
  frame.quaternion.slerp(target.quaternion, share);
}

/** A frame for each link, which joint values move. */
export class Skeleton {
  /** @param {LinkData[]} links */
  constructor(links) {
    this.links = links;
    this.root = new THREE.Group();
    this.frames = links.map(() => new THREE.Group());
    links.forEach((link, index) => {
      this.frames[index].name = link.name;
      (this.frames[link.parent] ?? this.root).add(this.frames[index]);
    });
  }

  /** @param {number[]} values One for each of the page's joints. */
  pose(values) {
    const axis = new THREE.Vector3();
    this.links.forEach(({ pose, drive }, index) => {
      const frame = this.frames[index];
      setPose(frame, pose);
      if (!drive) return;
      const value = drive.multiplier * values[drive.joint] + drive.offset;
      if (drive.slides) frame.translateOnAxis(axis.fromArray(drive.axis), value);
      else frame.rotateOnAxis(axis.fromArray(drive.axis), value);
    });
  }

  /** @param {number} link */
  position(link) {
    return worldPosition(this.frames[link]);
  }
}

/**
 * @typedef {object} Piece
 * @property {THREE.Object3D} object
 * @property {string} owner The name of its link or body.
 * @property {"visual" | "collision" | "obstacle" | "carried"} role
 * @property {number[]} rgba
 */

/**
 * @typedef {object} Look
 * @property {boolean} collision Collision shapes in place of visual ones.
 * @property {boolean} through Obstacles that can be seen through.
 * @property {Set<string>} touching The links and bodies that are red.
 */

export class Cell {
  /** @param {PageData} data */
  constructor(data) {
    this.shapes = new Shapes(data.meshes);
    this.robot = new Skeleton(data.links);
    this.root = new THREE.Group().add(this.robot.root);
    /** @type {Piece[]} */
    this.pieces = [];
    /** @type {Map<string, THREE.Material>} */
    this.materials = new Map();
    this.painted = "";

    data.links.forEach((link, index) => {
      const frame = this.robot.frames[index];
      for (const part of link.visuals) this.addPiece(frame, part, "visual", part.rgba ?? COLOURS.link, false);
      for (const part of link.collisions) this.addPiece(frame, part, "collision", COLOURS.collision, true);
    });
    this.bodies = data.bodies.map((body) => {
      const frame = new THREE.Group();
      frame.name = body.name;
      const role = body.carried ? "carried" : "obstacle";
      for (const part of body.parts) {
        const rgba = role === "obstacle" ? obstacleColour(part.shape) : COLOURS.carried;
        this.addPiece(frame, part, role, rgba, data.bodies.length <= MOST_OUTLINED);
      }
      this.place(frame, body);
      return frame;
    });
    this.changing = this.bodies.filter((_, index) => data.bodies[index].changes);
    /** @type {Stage | undefined} The one that the bodies are placed for. */
    this.stage = undefined;
    this.zone = data.zone && wireBox(data.zone);
    if (this.zone) this.root.add(this.zone);
  }

  /**
   * @param {Anchor} anchor
   * @returns {THREE.Object3D}
   */
  frameOf({ link, body }) {
    return this.robot.frames[link ?? -1] ?? this.bodies[body ?? -1] ?? this.root;
  }

  /**
   * @param {Anchor} frame
   * @param {Anchor} tool
   */
  positionIn(frame, tool) {
    const base = this.frameOf(frame);
    base.updateWorldMatrix(true, false);
    return base.worldToLocal(worldPosition(this.frameOf(tool)));
  }

  /**
   * @param {THREE.Object3D} frame
   * @param {Part} part
   * @param {Piece["role"]} role
   * @param {number[]} rgba
   * @param {boolean} outlined
   */
  addPiece(frame, part, role, rgba, outlined) {
    const object = this.shapes.make(part, this.material(rgba, false), outlined);
    object.name = frame.name;
    frame.add(object);
    this.pieces.push({ object, owner: frame.name, role, rgba });
  }

  /**
   * @param {number[]} rgba In sRGB.
   * @param {boolean} instanced three.js cannot share a material between instanced and plain meshes.
   */
  material(rgba, instanced) {
    const key = `${rgba} ${instanced}`;
    const material =
      this.materials.get(key) ??
      new THREE.MeshPhongMaterial({
        color: new THREE.Color().fromArray(rgba).convertSRGBToLinear(),
        specular: 0x0a0a0a,
        shininess: 40,
        opacity: rgba[3],
        transparent: rgba[3] < 1,
        depthWrite: rgba[3] >= 1,
        side: THREE.DoubleSide, // An open mesh is a surface.
        shadowSide: THREE.BackSide,
        polygonOffset: true, // Behind its outline.
        polygonOffsetFactor: 1,
        polygonOffsetUnits: 1,
      });
    this.materials.set(key, material);
    return material;
  }

  /**
   * @param {THREE.Object3D} frame
   * @param {Placement} placement
   */
  place(frame, { link, pose }) {
    const parent = this.robot.frames[link] ?? this.root;
    if (frame.parent !== parent) parent.add(frame);
    setPose(frame, pose);
    frame.visible = true;
  }

  /**
   * @param {Stage} stage
   * @param {number[]} values
   * @param {number} time For the bodies that move by themselves.
   */
  pose(stage, values, time = 0) {
    this.robot.pose(values);
    if (stage !== this.stage) {
      this.stage = stage;
      for (const frame of this.changing) frame.visible = false;
      for (const placement of stage.placements) this.place(this.bodies[placement.body], placement);
    }
    for (const { body, motion } of stage.placements) if (motion) setPoseAt(this.bodies[body], motion, time);
  }

  /** @param {Look} look */
  paint({ collision, through, touching }) {
    const key = JSON.stringify([collision, through, ...touching]);
    if (key === this.painted) return;
    this.painted = key;
    if (this.zone) {
      const { color } = /** @type {import("three").LineBasicMaterial} */ (this.zone.material);
      color.fromArray(touching.has(this.zone.name) ? COLOURS.contact : COLOURS.zone).convertSRGBToLinear();
    }
    const hasVisuals = new Set(this.pieces.filter(({ role }) => role === "visual").map(({ owner }) => owner));
    for (const { object, owner, role, rgba } of this.pieces) {
      const red = touching.has(owner);
      if (role === "visual") object.visible = !collision;
      if (role === "collision") object.visible = collision || (red && !hasVisuals.has(owner));
      const colour = [...(red ? COLOURS.contact : rgba)];
      // A red obstacle must not hide the link that is inside it.
      if (role === "obstacle" && (red || through)) colour[3] = red ? 0.55 : SEE_THROUGH_OPACITY;
      object.castShadow = colour[3] >= 1;
      object.receiveShadow = true;
      if (object instanceof THREE.Mesh) object.material = this.material(colour, object instanceof THREE.InstancedMesh);
      if (object instanceof THREE.Points) {
        /** @type {import("three").PointsMaterial} */ (object.material).color.fromArray(colour).convertSRGBToLinear();
      }
    }
  }

  /** @param {Piece["role"][]} roles */
  objects(...roles) {
    return this.pieces.filter(({ role }) => roles.includes(role)).map(({ object }) => object);
  }

  /**
   * A faint copy of the robot that stands still.
   * @param {number[]} values
   */
  makeGhost(values) {
    const ghost = new Skeleton(this.robot.links);
    // Depth goes first, so that only the nearest surface is tinted.
    // Both lie a little back, behind the robot itself where the two coincide.
    const shared = { transparent: true, polygonOffset: true, polygonOffsetFactor: 2, polygonOffsetUnits: 8 };
    const depth = new THREE.MeshBasicMaterial({ colorWrite: false, ...shared });
    const tint = new THREE.MeshLambertMaterial({ color: 0x3d8f9c, opacity: 0.3, ...shared });
    ghost.links.forEach((link, index) => {
      for (const part of link.visuals) {
        [depth, tint].forEach((material, pass) => {
          const object = this.shapes.make(part, material, false);
          object.renderOrder = 1 + pass;
          ghost.frames[index].add(object);
        });
      }
    });
    ghost.pose(values);
    return ghost.root;
  }
}
