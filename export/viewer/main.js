// Puts the page together.
import { Cell, worldPosition } from "./cell.js";
import { byId } from "./dom.js";
import { findMarks } from "./marks.js";
import { contactsAt } from "./motion.js";
import { Panel } from "./panel.js";
import { Player } from "./player.js";
import { Reach } from "./reach.js";
import { SceneView } from "./scene.js";

/**
 * @param {Cell} cell
 * @param {import("./marks.js").Mark[]} marks
 * @param {(mark: import("./marks.js").Mark) => void} visit
 */
function drawScene(cell, marks, visit) {
  try {
    return new SceneView(cell, marks, visit);
  } catch (error) {
    console.error(error);
    byId("no-webgl").hidden = false;
    byId("layers").hidden = byId("hint").hidden = true;
    return undefined;
  }
}

/** The time in the address, as in `page.html#t=1.2`. */
function timeAsked() {
  const time = Number.parseFloat(new URLSearchParams(location.hash.slice(1)).get("t") ?? "");
  return Number.isFinite(time) ? time : undefined;
}

function main() {
  /** @type {PageData} */
  const data = JSON.parse(byId("data").textContent ?? "");
  const cell = new Cell(data);
  const marks = data.reach ? [] : findMarks(cell);
  /** @type {PageActions} */
  const go = {
    seek: (time, arm) => {
      if (arm !== undefined) panel.select(arm);
      player.seek(time);
    },
    visit: (mark) => {
      go.seek(mark.time, mark.arm);
      scene?.closeIn(mark);
    },
  };
  const panel = new Panel(cell, marks, go);
  const scene = drawScene(cell, marks, go.visit);
  if (data.reach) {
    const reach = new Reach(data.reach);
    scene?.viewport.scene.add(reach.dots);
    scene?.keepInSight(reach.sights);
    byId("reach").addEventListener("input", () => scene?.keepInSight(reach.sights));
  }
  const player = new Player(data, marks, go, (time, playing) => {
    const contacts = contactsAt(data, time);
    panel.seek(time, contacts);
    cell.poseAt(time); // After the panel, which poses it to measure speeds.
    scene?.show(time, contacts, playing);
  });

  window.clearway = {
    seek: (time) => player.seek(time),
    position: (name) => {
      const frame = cell.frameNamed(name);
      return frame && worldPosition(frame).toArray();
    },
  };
  addEventListener("hashchange", () => {
    const time = timeAsked();
    if (time !== undefined) player.seek(time);
  });

  const pausedAt = timeAsked() ?? data.fault?.time;
  player.seek(pausedAt ?? data.begin);
  if (pausedAt === undefined && !matchMedia("(prefers-reduced-motion: reduce)").matches) player.play();
}

main();
