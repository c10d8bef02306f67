// A map of where a tool can reach: its dots in the scene, and the controls that choose them.
import { add, byId, fixed } from "./dom.js";

/** Of a place that has every direction, some of them, and none that is free. */
const REACH_KINDS = [
  { colour: "#0a9a3c", words: "Reached" },
  { colour: "#2f62ff", words: "Reached in some directions" },
  { colour: "#e8202a", words: "Blocked" },
];
/** A dot's width, in steps of the grid. Wider ones hide more of the scene. */
const REACH_DOT = 0.36;
/** How many of the dots are kept in sight, by fading what hides them. */
const REACH_SIGHTS = 60;

/** @param {number[]} direction */
function nameOfDirection(direction) {
  const axis = direction.findIndex((value) => Math.abs(value) === 1);
  if (axis < 0) return direction.map((value) => fixed(value, 2)).join(", ");
  return `${direction[axis] < 0 ? "−" : "+"}${"xyz"[axis]}`;
}

export class Reach {
  /** @param {ReachData} data */
  constructor(data) {
    this.data = data;
    this.heights = [...new Set(data.places.map(({ xyz }) => xyz[2]))].sort((a, b) => a - b);
    this.direction = byId("reach-direction", HTMLSelectElement);
    this.level = byId("reach-level", HTMLInputElement);
    this.everyLevel = byId("reach-every-level", HTMLInputElement);
    this.dots = new THREE.Group();
    /** @type {THREE.Vector3[]} */
    this.sights = [];
    this.ball = new THREE.SphereBufferGeometry((REACH_DOT * data.step) / 2, 8, 5);
    this.counts = REACH_KINDS.map(({ colour, words }) => {
      const item = add(byId("reach-legend"), "li", `${words}: `);
      item.style.setProperty("--curve", colour);
      return add(item, "b");
    });
    this.materials = REACH_KINDS.map(
      ({ colour }) => new THREE.MeshBasicMaterial({ color: new THREE.Color(colour).convertSRGBToLinear() }),
    );

    if (data.directions.length > 1) this.direction.add(new Option("every direction", "-1"));
    data.directions.forEach((way, k) => this.direction.add(new Option(nameOfDirection(way), String(k))));
    // It opens on the level at which most is reached.
    const reached = new Map(this.heights.map((height) => [height, 0]));
    for (const place of data.places) reached.set(place.xyz[2], (reached.get(place.xyz[2]) ?? 0) + place.reached.length);
    const scores = [...reached.values()];
    this.level.max = String(this.heights.length - 1);
    this.level.value = String(scores.indexOf(scores.reduce((most, score) => Math.max(most, score), 0)));
    byId("reach-levels").hidden = this.heights.length < 2;
    byId("reach").hidden = false;
    byId("reach").addEventListener("input", () => this.choose());
    this.choose();
  }

  /** Shows the places that the controls ask for. */
  choose() {
    const height = this.heights[Number(this.level.value)] ?? 0;
    const only = Number(this.direction.value);
    const asked = (/** @type {number[]} */ ways) => ways.filter((k) => only < 0 || k === only).length;
    this.level.disabled = this.everyLevel.checked;
    byId("reach-height").textContent = this.everyLevel.checked ? "" : `z = ${fixed(height, 3)} m`;
    /** @type {number[][][]} */
    const kinds = [[], [], []];
    for (const { xyz, reached, blocked } of this.data.places) {
      if ((xyz[2] !== height && !this.everyLevel.checked) || asked(reached) + asked(blocked) === 0) continue;
      const isWhole = asked(reached) === (only < 0 ? this.data.directions.length : 1);
      kinds[isWhole ? 0 : asked(reached) > 0 ? 1 : 2].push(xyz);
    }
    const free = [...kinds[0], ...kinds[1]];
    const stride = Math.ceil(free.length / REACH_SIGHTS);
    this.sights = free.filter((_, i) => i % stride === 0).map((xyz) => new THREE.Vector3(...xyz));
    for (const old of this.dots.children) if (old instanceof THREE.InstancedMesh) old.geometry.dispose();
    this.dots.remove(...this.dots.children);
    const pose = new THREE.Matrix4();
    kinds.forEach((places, kind) => {
      this.counts[kind].textContent = String(places.length);
      // This release of three.js keeps the instances' poses with the geometry, so each has its own.
      const dots = new THREE.InstancedMesh(this.ball.clone(), this.materials[kind], places.length);
      places.forEach(([x, y, z], i) => dots.setMatrixAt(i, pose.makeTranslation(x, y, z)));
      if (places.length > 0) this.dots.add(Object.assign(dots, { frustumCulled: false }));
    });
  }
}
