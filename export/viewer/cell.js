// The robots and the bodies around it, posed and coloured.
import { sampleStage, stageAt } from "./motion.js";
import { Shapes, boundsOf, cloudObject, setPose } from "./shapes.js";
import { CloudSolid, Placed } from "./solids.js";

const COLOURS = {
  link: [0.9, 0.91, 0.92, 1],
  collision: [0.36, 0.62, 0.86, 1],
  obstacle: [0.7, 0.74, 0.8, 1],
  smallObstacle: [0.36, 0.55, 0.85, 1],
  cloud: [0.47, 0.58, 0.76, 1],
  carried: [0.96, 0.65, 0.16, 1],
  zone: [0.04, 0.5, 0.53, 1],
  contact: [0.9, 0.1, 0.1, 1],
  near: [0.66, 0.5, 0.92, 1],
};
/** A red point is drawn this much larger, over its own. */
const RED_POINT_GROWTH = 1.15;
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

/**
 * The points of a cloud lie one behind another, so each must hide less.
 * @param {THREE.Object3D} object
 */
function fadedOpacity(object) {
  if (object instanceof THREE.Points) return 0.03;
  return object instanceof THREE.InstancedMesh ? 0.1 : 0.22;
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

  /** @param {number[]} values One for each of the robot's joints. */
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
 * @property {Shape} shape
 * @property {string} owner The name of its link or body.
 * @property {number} arm Which that belongs to.
 * @property {"visual" | "collision" | "obstacle" | "carried"} role
 * @property {number[]} rgba
 * @property {THREE.Object3D} [red] The points of a cloud that touch something.
 */

/**
 * @typedef {object} Look
 * @property {boolean} collision Collision shapes in place of visual ones.
 * @property {boolean} through Obstacles that can be seen through.
 * @property {Set<string>} touching The links and bodies that are red.
 * @property {Set<string>} near Those that are marked as the nearest pair.
 * @property {Set<Piece>} faded
 */

export class Cell {
  /** @param {PageData} data */
  constructor(data) {
    this.data = data;
    this.shapes = new Shapes(data.meshes);
    this.robots = data.arms.map(({ links }) => new Skeleton(links));
    this.root = new THREE.Group().add(...this.robots.map(({ root }) => root));
    /** @type {Piece[]} */
    this.pieces = [];
    /** @type {Map<string, THREE.Material>} */
    this.materials = new Map();
    this.painted = "";
    /** @type {Piece[]} One for each link that can move and each part that is handled. */
    this.watched = [];

    this.robots.forEach(({ links, frames }, arm) => {
      /** @type {(link: LinkData | undefined) => boolean} */
      const moves = (link) => link !== undefined && (link.drive !== undefined || moves(links[link.parent]));
      links.forEach((link, index) => {
        const frame = frames[index];
        for (const part of link.visuals) this.addPiece(frame, part, arm, "visual", part.rgba ?? COLOURS.link);
        for (const part of link.collisions) this.addPiece(frame, part, arm, "collision", COLOURS.collision);
        if (moves(link) && link.visuals.length > 0) this.watched.push(this.pieces[this.pieces.length - 1]);
      });
    });
    this.bodies = data.bodies.map((body) => {
      const frame = new THREE.Group();
      frame.name = body.name;
      for (const part of body.parts) {
        if (body.carried) this.watched.push(this.addPiece(frame, part, body.arm, "carried", COLOURS.carried));
        else this.addPiece(frame, part, body.arm, "obstacle", obstacleColour(part.shape));
      }
      this.place(body.arm, frame, body);
      return frame;
    });
    /** @type {Stage[]} For each arm, the one that its bodies are placed for. */
    this.stages = [];
    this.zones = data.arms.map(({ zone }) => zone && wireBox(zone));
    for (const zone of this.zones) if (zone) this.root.add(zone);
  }

  /**
   * @param {number} arm
   * @param {Anchor} anchor
   * @returns {THREE.Object3D}
   */
  frameOf(arm, { link, body }) {
    return this.robots[arm].frames[link ?? -1] ?? this.bodies[body ?? -1] ?? this.root;
  }

  /**
   * That of a link, or of a body that is there.
   * @param {string} name
   */
  frameNamed(name) {
    return [...this.robots.flatMap(({ frames }) => frames), ...this.bodies].find(
      (one) => one.name === name && one.visible,
    );
  }

  /**
   * @param {number} arm
   * @param {Anchor} frame
   * @param {Anchor} tool
   */
  positionIn(arm, frame, tool) {
    const base = this.frameOf(arm, frame);
    base.updateWorldMatrix(true, false);
    return base.worldToLocal(worldPosition(this.frameOf(arm, tool)));
  }

  /**
   * The collision shapes of a link or a body, where they are now.
   * @param {string} name
   */
  placed(name) {
    this.root.updateMatrixWorld();
    return this.pieces
      .filter(({ owner, role, object }) => owner === name && role !== "visual" && object.parent?.visible)
      .map((piece) => new Placed(piece));
  }

  /** Points that no obstacle ought to hide. World matrices must be up to date. */
  sights() {
    return this.watched.flatMap(({ object, role }) => {
      if (!object.parent?.visible) return [];
      const box = boundsOf(object);
      const centre = box.getCenter(new THREE.Vector3());
      // A part is small, so half of it is not enough.
      return role === "carried" ? [box.min, box.max].map((corner) => corner.lerp(centre, 0.4)) : centre;
    });
  }

  /**
   * @param {THREE.Object3D} frame
   * @param {Part} part
   * @param {number} arm
   * @param {Piece["role"]} role
   * @param {number[]} rgba
   */
  addPiece(frame, part, arm, role, rgba) {
    const outlined = role === "collision" || (role !== "visual" && this.data.bodies.length <= MOST_OUTLINED);
    const object = this.shapes.make(part, this.material(rgba, false), outlined);
    object.name = frame.name;
    frame.add(object);
    const piece = { object, shape: part.shape, owner: frame.name, arm, role, rgba };
    this.pieces.push(piece);
    return piece;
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
   * @param {number} arm
   * @param {THREE.Object3D} frame
   * @param {Placement} placement
   */
  place(arm, frame, { link, pose }) {
    const parent = this.robots[arm].frames[link] ?? this.root;
    if (frame.parent !== parent) parent.add(frame);
    setPose(frame, pose);
    frame.visible = true;
  }

  /**
   * Poses one arm and the bodies that belong to it.
   * @param {number} arm
   * @param {Stage} stage
   * @param {number[]} values
   * @param {number} time For the bodies that move by themselves.
   */
  pose(arm, stage, values, time) {
    this.robots[arm].pose(values);
    if (stage !== this.stages[arm]) {
      this.stages[arm] = stage;
      this.data.bodies.forEach((body, index) => {
        if (body.changes && body.arm === arm) this.bodies[index].visible = false;
      });
      for (const placement of stage.placements) this.place(arm, this.bodies[placement.body], placement);
    }
    for (const { body, motion } of stage.placements) if (motion) setPoseAt(this.bodies[body], motion, time);
  }

  /** @param {number} time */
  poseAt(time) {
    this.data.arms.forEach((arm, index) => {
      const stage = stageAt(arm, time);
      this.pose(index, stage, sampleStage(stage, time).positions, time);
    });
  }

  /**
   * @param {Piece} piece A cloud.
   * @param {number[]} items Those of its points that are red.
   */
  redden(piece, items) {
    if (piece.red instanceof THREE.Mesh) piece.red.geometry.dispose();
    if (piece.red) piece.object.remove(piece.red);
    const solid = items.length > 0 && new Placed(piece).solid;
    if (!(solid instanceof CloudSolid)) return;
    const centres = new Float32Array(items.flatMap((item) => solid.centreOf(item).toArray()));
    const widths = new Float32Array(items.map((item) => RED_POINT_GROWTH * solid.widths[item]));
    piece.red = cloudObject(solid.isCubes ? "cubes" : "balls", centres, widths, this.material(COLOURS.contact, true));
    piece.object.add(piece.red);
  }

  /** @param {Look} look */
  paint({ collision, through, touching, near, faded }) {
    const key = JSON.stringify([
      collision,
      through,
      [...touching],
      [...near],
      [...faded].map(({ object }) => object.id),
    ]);
    if (key === this.painted) return;
    this.painted = key;
    this.zones.forEach((zone, arm) => {
      if (!zone) return;
      const isLeft = touching.has(zone.name) && this.pieces.some((one) => one.arm === arm && touching.has(one.owner));
      const { color } = /** @type {import("three").LineBasicMaterial} */ (zone.material);
      color.fromArray(isLeft ? COLOURS.contact : COLOURS.zone).convertSRGBToLinear();
    });
    const hasVisuals = new Set(this.pieces.filter(({ role }) => role === "visual").map(({ owner }) => owner));
    for (const piece of this.pieces) {
      const { object, owner, role, rgba } = piece;
      const isCloud = "centres" in piece.shape;
      const mark = isCloud
        ? undefined
        : touching.has(owner)
          ? COLOURS.contact
          : near.has(owner)
            ? COLOURS.near
            : undefined;
      if (role === "visual") object.visible = !collision;
      if (role === "collision") object.visible = collision || (mark !== undefined && !hasVisuals.has(owner));
      const colour = [...(mark ?? rgba)];
      if (faded.has(piece) || (role === "obstacle" && through)) colour[3] = mark ? 0.4 : fadedOpacity(object);
      // A red obstacle must not hide the link that is inside it.
      else if (role === "obstacle" && touching.has(owner)) colour[3] = 0.55;
      object.castShadow = colour[3] >= 1;
      object.receiveShadow = true;
      if (object instanceof THREE.Mesh) object.material = this.material(colour, object instanceof THREE.InstancedMesh);
      if (object instanceof THREE.Points) {
        const dots = /** @type {import("three").PointsMaterial} */ (object.material);
        dots.color.fromArray(colour).convertSRGBToLinear();
        Object.assign(dots, { opacity: colour[3], transparent: colour[3] < 1, depthWrite: colour[3] >= 1 });
      }
    }
  }

  /** @param {Piece["role"][]} roles */
  objects(...roles) {
    return this.pieces.filter(({ role }) => roles.includes(role)).map(({ object }) => object);
  }

  /**
   * A faint copy of a robot that stands still.
   * @param {number} arm
   * @param {number[]} values
   * @param {number} color
   * @param {Stage} [stage] Gives it the load that it has then.
   */
  makeGhost(arm, values, color, stage) {
    const ghost = new Skeleton(this.robots[arm].links);
    // Depth goes first, so that only the nearest surface is tinted.
    // Both lie a little back, behind the robot itself where the two coincide.
    const shared = { transparent: true, polygonOffset: true, polygonOffsetFactor: 2, polygonOffsetUnits: 8 };
    const depth = new THREE.MeshBasicMaterial({ colorWrite: false, ...shared });
    const tint = new THREE.MeshLambertMaterial({ color, opacity: 0.3, ...shared });
    /** @type {(frame: THREE.Object3D, parts: Part[]) => void} */
    const draw = (frame, parts) => {
      for (const part of parts) {
        [depth, tint].forEach((material, pass) => {
          frame.add(Object.assign(this.shapes.make(part, material, false), { renderOrder: 1 + pass }));
        });
      }
    };
    ghost.links.forEach((link, index) => draw(ghost.frames[index], link.visuals));
    for (const { body, link, pose } of stage?.placements.filter((placement) => placement.link >= 0) ?? []) {
      const frame = new THREE.Group();
      setPose(frame, pose);
      ghost.frames[link].add(frame);
      draw(frame, this.data.bodies[body].parts);
    }
    ghost.pose(values);
    return ghost.root;
  }
}
