// The picture of the cell at a time: what is red, what fades, and the marks.
import { add, byId, listed } from "./dom.js";
import { bestDirection, sweep, withSurroundings } from "./framing.js";
import { addMarkButton } from "./marks.js";
import { sampleStage, stageAt } from "./motion.js";
import { boundsOf } from "./shapes.js";
import { Placed } from "./solids.js";
import { Trace, flat, tube } from "./trace.js";
import { Viewport } from "./viewport.js";
import { touchingPoints } from "./witness.js";

/** @typedef {import("./marks.js").Mark} Mark */
/** @typedef {import("./cell.js").Piece} Piece */

/** Milliseconds for which an obstacle stays faded while the motion plays, so that it does not flicker. */
const FADE_LINGERS = 700;
/** Metres. A mark is on a surface, which does not hide it. */
const MARK_LIFT = 0.002;
/** Metres by which a body may have moved off a cloud since the sample that found them in contact. */
const CLOUD_SLACK = 0.02;

/** @param {string} name */
function layer(name) {
  return byId(`show-${name}`, HTMLInputElement);
}

/**
 * The pieces that come between the eye and any of some points.
 * @param {THREE.Vector3} eye
 * @param {THREE.Vector3[]} sights
 * @param {Placed[]} parts
 */
function inTheWay(eye, sights, parts) {
  const rays = sights.map((sight) => new THREE.Ray(eye, sight.clone().sub(eye).normalize()));
  const hides = (/** @type {Placed} */ part) =>
    rays.some((ray, i) => part.meets(ray, eye.distanceTo(sights[i]) - MARK_LIFT));
  return parts.filter(hides).map(({ piece }) => piece);
}

export class SceneView {
  /**
   * Throws if the browser has no WebGL. This leaves the cell in some pose.
   * @param {import("./cell.js").Cell} cell
   * @param {Mark[]} marks
   * @param {(mark: Mark) => void} visit
   */
  constructor(cell, marks, visit) {
    const { data } = cell;
    this.cell = cell;
    const { bounds, sights } = sweep(cell, marks);
    const obstacles = cell.objects("obstacle");
    const floorHeight = obstacles.reduce((low, object) => Math.min(low, boundsOf(object).min.z), bounds.min.z + 0.02);
    const direction = bestDirection(cell, sights);
    const fault = marks.find(({ kind }) => kind === "fault");
    const view = { bounds: withSurroundings(bounds, obstacles), direction, points: fault?.points ?? [] };
    this.viewport = new Viewport(view, floorHeight, () => this.prepare());
    this.traces = data.arms.map((_, arm) => new Trace(cell, arm, this.viewport.size));
    this.ghosts = new THREE.Group();
    data.arms.forEach(({ ghost }, arm) => ghost && this.ghosts.add(cell.makeGhost(arm, ghost.values, 0x3d8f9c)));
    this.marks = marks.map((mark) => ({ mark, pin: this.addPin(mark, visit), figure: this.makeFigure(mark) }));
    this.viewport.scene.add(cell.root, this.ghosts, ...this.marks.map(({ figure }) => figure));
    this.viewport.nameOnHover(cell.pieces.map(({ object }) => object));

    const label = data.arms.find(({ ghost }) => ghost)?.ghost?.label;
    byId("ghost-label").textContent = label ?? "";
    byId("ghost-label").hidden = layer("ghost").hidden = !label;
    layer("ghost").checked = data.end === data.begin;
    byId("layers").addEventListener("change", () => this.viewport.redraw());
    byId("reset-view").addEventListener("click", () => this.viewport.reset());

    this.now = { time: 0, contacts: /** @type {Pair[]} */ ([]), playing: false };
    /** @type {Map<Piece, number>} When each last hid something. */
    this.hiding = new Map();
    /** @type {THREE.Vector3[]} */
    this.sights = [];
    this.touchedAt = NaN;
    /** The one that is shown in full, while the page is paused at its time. */
    this.visited = fault;
  }

  /**
   * @param {Mark} mark
   * @param {(mark: Mark) => void} visit
   */
  addPin(mark, visit) {
    const pin = addMarkButton(byId("pins"), mark, visit);
    add(pin, "span", mark.kind === "fault" ? mark.title : mark.value);
    return pin;
  }

  /**
   * What is drawn at a mark's time: the line between its pair, and the other arm where it is if it is early or late.
   * @param {Mark} mark
   */
  makeFigure({ kind, pair, points, time }) {
    const figure = new THREE.Group();
    if (points.length === 2 && points[0].distanceTo(points[1]) > 1e-5) {
      const material = Object.assign(flat(0x1b2430, 0.99), { depthTest: false });
      figure.add(Object.assign(new THREE.Mesh(tube(points, this.viewport.size / 1500), material), { renderOrder: 4 }));
    }
    const other = this.cell.pieces.find(({ owner }) => owner === pair?.second)?.arm;
    if (!pair?.earlyBy || other === undefined) return figure;
    const stage = stageAt(this.cell.data.arms[other], time + pair.earlyBy);
    const { positions } = sampleStage(stage, time + pair.earlyBy);
    return figure.add(this.cell.makeGhost(other, positions, kind === "fault" ? 0xd01010 : 0x6a2fc0, stage));
  }

  /**
   * @param {number} time That which the cell is posed for.
   * @param {Pair[]} contacts
   * @param {boolean} playing
   */
  show(time, contacts, playing) {
    this.now = { time, contacts, playing };
    this.viewport.redraw();
  }

  /** @param {THREE.Vector3[]} points Which obstacles must not hide. */
  keepInSight(points) {
    this.sights = points;
    this.viewport.redraw();
  }

  /** @param {Mark} mark */
  closeIn(mark) {
    this.visited = mark;
    if (mark.points.length > 0) this.viewport.closeIn(mark.points[0]);
  }

  /** Brings the picture up to date with the time, the toggles and the camera. */
  prepare() {
    const { time, contacts, playing } = this.now;
    const current = !playing && this.visited?.time === time ? this.visited : undefined;
    const touching = new Set(contacts.flatMap(({ first, second }) => [first, second]));
    const near = new Set(current?.kind === "fault" ? [] : current?.names);
    this.cell.root.updateMatrixWorld();
    const faded = this.findFaded(current, touching);
    this.cell.paint({
      collision: layer("collision").checked,
      through: layer("through").checked,
      touching,
      near,
      faded,
    });
    if (time !== this.touchedAt) this.reddenClouds();
    this.touchedAt = time;
    for (const trace of this.traces) trace.show(time, layer("trace").checked);
    this.ghosts.visible = layer("ghost").checked;
    for (const { mark, pin, figure } of this.marks) {
      figure.visible = mark === current;
      pin.classList.toggle("current", figure.visible);
      // Where a robot comes near to itself is no place in the cell.
      const isShown = mark.points.length > 0 && (figure.visible || mark.kind !== "self");
      this.viewport.pin(
        pin,
        isShown ? mark.points[0].clone().lerp(mark.points.at(-1) ?? mark.points[0], 0.5) : undefined,
      );
    }
  }

  /**
   * Obstacles fade if they hide a link that moves or a part that is handled. Anything does if it hides a mark.
   * @param {Mark | undefined} current
   * @param {Set<string>} touching
   */
  findFaded(current, touching) {
    const eye = this.viewport.camera.position;
    const there = this.cell.pieces.filter(({ object, role }) => role !== "visual" && object.parent?.visible);
    const parts = there.map((piece) => new Placed(piece));
    const obstacles = parts.filter(({ piece }) => piece.role === "obstacle");
    const spots = current?.points ?? [];
    const pairs = new Set([...touching, ...(current?.names ?? [])]);
    const others = parts.filter(({ piece }) => piece.role !== "obstacle" && !pairs.has(piece.owner));
    const links = new Set(inTheWay(eye, current?.pair ? spots : [], others).map(({ owner }) => owner));

    const now = performance.now();
    for (const [piece, last] of this.hiding)
      if (!this.now.playing || now - last > FADE_LINGERS) this.hiding.delete(piece);
    const sights = [...this.cell.sights(), ...this.sights, ...spots];
    for (const piece of inTheWay(eye, sights, obstacles)) this.hiding.set(piece, now);
    const faded = new Set([...this.hiding.keys(), ...this.cell.pieces.filter(({ owner }) => links.has(owner))]);
    const names = [...new Set([...faded].map(({ owner }) => owner))];
    byId("faded").textContent = names.length > 0 ? `Faded, as in the way: ${listed(names, 4)}` : "";
    return faded;
  }

  reddenClouds() {
    for (const piece of this.cell.pieces.filter(({ shape }) => "centres" in shape)) {
      const items = this.now.contacts
        .filter(({ second }) => second === piece.owner)
        .flatMap(({ first, margin }) =>
          touchingPoints(new Placed(piece), this.cell.placed(first), margin, CLOUD_SLACK),
        );
      this.cell.redden(piece, [...new Set(items)]);
    }
  }
}
