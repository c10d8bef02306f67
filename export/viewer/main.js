// Puts the page together.
import { Cell, worldPosition } from "./cell.js";
import { byId } from "./dom.js";
import { bestDirection, boundsOf, sweep, withSurroundings } from "./framing.js";
import { indexAt, sampleStage, stageAt } from "./motion.js";
import { Panel } from "./panel.js";
import { Player } from "./player.js";
import { Trace } from "./trace.js";
import { Viewport } from "./viewport.js";

/** If obstacles hide more of the robot than this from every side, they start out see-through. */
const MOST_HIDDEN = 0.25;

/** @param {string} name */
function layer(name) {
  return byId(`show-${name}`, HTMLInputElement);
}

/**
 * Draws the cell, and returns the function that brings the picture to a time.
 * @param {PageData} data
 * @param {Cell} cell
 * @returns {(time: number, contacts: Pair[]) => void}
 */
function drawScene(data, cell) {
  const { bounds, sights } = sweep(data, cell);
  const obstacles = cell.objects("obstacle");
  const { direction, seen } = bestDirection(sights, obstacles, cell.objects("collision"));
  const floorHeight = obstacles.reduce((low, object) => Math.min(low, boundsOf(object).min.z), bounds.min.z + 0.02);
  /** @type {Viewport} */
  let viewport;
  try {
    viewport = new Viewport(withSurroundings(bounds, obstacles), direction, floorHeight);
  } catch (error) {
    console.error(error);
    byId("no-webgl").hidden = false;
    byId("layers").hidden = byId("hint").hidden = true;
    return () => {};
  }
  const trace = new Trace(data, cell, viewport.size);
  const ghost = data.ghost ? cell.makeGhost(data.ghost.values) : new THREE.Group();
  viewport.scene.add(cell.root, ghost);
  viewport.nameOnHover(cell.pieces.map(({ object }) => object));
  byId("reset-view").addEventListener("click", () => viewport.reset());
  byId("ghost-label").textContent = data.ghost?.label ?? "";
  byId("ghost-label").hidden = layer("ghost").hidden = !data.ghost;
  layer("ghost").checked = data.duration === 0;
  layer("through").checked = 1 - seen > MOST_HIDDEN;

  return (time, contacts) => {
    const touching = new Set(contacts.flatMap(({ first, second }) => [first, second]));
    cell.paint({ collision: layer("collision").checked, through: layer("through").checked, touching });
    trace.show(time, layer("trace").checked);
    ghost.visible = layer("ghost").checked;
    viewport.redraw();
  };
}

function main() {
  /** @type {PageData} */
  const data = JSON.parse(byId("data").textContent ?? "");
  const cell = new Cell(data);
  const panel = new Panel(data, cell, (time) => player.seek(time));
  const player = new Player(data, (time) => {
    const stage = stageAt(data, time);
    const state = sampleStage(stage, time);
    const gap = data.gaps.at(indexAt(data.gaps, time, (sample) => sample.time));
    panel.seek(time, state, gap);
    cell.pose(stage, state.positions, time); // After the panel, which poses it to measure speeds.
    draw(time, gap?.contacts ?? []);
  });
  const draw = drawScene(data, cell);
  byId("layers").addEventListener("change", () => player.show(player.time));

  window.clearway = {
    seek: (time) => player.seek(time),
    position: (name) => {
      const frame = [...cell.robot.frames, ...cell.bodies].find((one) => one.name === name && one.visible);
      return frame && worldPosition(frame).toArray();
    },
  };

  const asked = Number.parseFloat(new URLSearchParams(location.hash.slice(1)).get("t") ?? "");
  const pausedAt = Number.isFinite(asked) ? asked : data.fault;
  player.seek(pausedAt ?? 0);
  if (pausedAt === undefined && !matchMedia("(prefers-reduced-motion: reduce)").matches) player.play();
}

main();
