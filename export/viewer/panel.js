// The verdict, and each arm's steps, plots and joints beside the scene.
import { ClearancePlot } from "./clearance.js";
import { add, byId, fixed, millimetres, within } from "./dom.js";
import { Joints } from "./joints.js";
import { addMarkButton, ifEarly } from "./marks.js";
import { SpeedPlot } from "./speed.js";
import { StepList } from "./steps.js";

const MOST_CONTACTS_LISTED = 4;
/** Pixels. A narrower scene has room for only one. */
const NARROW_SCENE = 600;

/** @param {PageData} data */
function showVerdict(data) {
  const proved = data.status === "success";
  document.title = `${data.name} · clearway`;
  document.body.classList.toggle("failed", !proved);
  byId("name").textContent = data.name;
  byId("status").textContent = proved ? "✓ proved" : data.status.replaceAll("_", " ");
  byId("message").textContent = proved
    ? `Free and inside every limit, at every instant${data.skew ? `, for any skew up to ${data.skew} s` : ""}.`
    : `${data.message.charAt(0).toUpperCase()}${data.message.slice(1)}`;
  if (!proved && !data.fault) byId("message").append(". The motion is neither proved nor refuted.");
  if (proved && data.reach) {
    byId("status").textContent = "reach";
    const { link, step } = data.reach;
    byId("message").textContent = `Where ${link} can be, every ${millimetres(step)}. No motion is proved.`;
  }

  /** @type {(name: string, value: string) => void} */
  const figure = (name, value) => {
    const box = add(byId("figures"), "div");
    add(box, "dt", name);
    add(box, "dd", value);
  };
  if (data.done > 0) figure("Duration", `${fixed(data.done, 2)} s`);
  if (data.skew !== undefined) figure("Skew", `${data.skew} s`);
  if (data.planningTime !== undefined) figure("Planned in", `${fixed(data.planningTime * 1000, 1)} ms`);

  byId("warnings-section").hidden = data.warnings.length === 0;
  byId("warnings-count").textContent = `${data.warnings.length} warning${data.warnings.length === 1 ? "" : "s"}`;
  for (const warning of data.warnings) add(byId("warnings"), "li", warning);
}

/**
 * @param {Pair} pair
 * @param {PageData} data
 */
function describeContact({ first, second, distance }, data) {
  const isZone = data.arms.some(({ zone }) => zone?.name === second);
  if (distance < -2e-6 && isZone) return `${first} is ${millimetres(-distance)} outside the zone`;
  if (distance < -2e-6) return `${first} is ${millimetres(-distance)} inside ${second}`;
  if (distance > 2e-6) return `${first} is only ${millimetres(distance)} from ${second}`;
  return `${first} touches ${second}`;
}

/**
 * Adds an arm's part of the panel.
 * @param {import("./cell.js").Cell} cell
 * @param {number} index
 * @param {(time: number) => void} seek
 */
function addArm(cell, index, seek) {
  const { data } = cell;
  const arm = data.arms[index];
  const root = add(byId("arms"), "div");
  root.append(byId("arm", HTMLTemplateElement).content.cloneNode(true));
  const plays = data.end > data.begin;
  /** @type {(name: string, shown: boolean) => HTMLElement | undefined} */
  const section = (name, shown) => {
    const element = within(root, name);
    element.hidden = !shown;
    return shown ? element : undefined;
  };
  for (const name of [".velocity", ".acceleration"]) section(name, plays);
  const steps = section(".steps", arm.steps.length > 0);
  const speed = section(".tool-speed", plays && arm.speeds.length > 0);
  const clearance = section(".clearance", plays && arm.gaps.some((gap) => gap.obstacle ?? gap.self ?? gap.arms));
  if (arm.begins !== 0) within(root, ".steps small").textContent = `begins at ${fixed(arm.begins, 2)} s`;
  const parts = [
    new Joints(root, data, arm, seek),
    steps && new StepList(within(steps, "ol"), arm, seek),
    speed && new SpeedPlot(speed, cell, index, seek),
    clearance && new ClearancePlot(clearance, data, arm, seek),
  ];
  return { root, parts, tab: add(byId("tabs"), "button", arm.name) };
}

export class Panel {
  /**
   * @param {import("./cell.js").Cell} cell
   * @param {import("./marks.js").Mark[]} marks
   * @param {PageActions} go
   */
  constructor(cell, marks, go) {
    this.data = cell.data;
    showVerdict(this.data);
    for (const mark of marks.filter(({ value, detail }) => value || detail)) {
      const button = addMarkButton(byId("findings"), mark, go.visit);
      add(button, "span", mark.title);
      add(button, "b", mark.value);
      add(button, "small", mark.detail);
    }
    this.arms = this.data.arms.map((_, index) => addArm(cell, index, (time) => go.seek(time)));
    this.arms.forEach(({ tab }, index) => tab.addEventListener("click", () => this.select(index)));
    byId("tabs").hidden = this.data.arms[0].name === "";
    this.select(this.data.fault?.arm ?? 0);
  }

  /** @param {number} arm The one whose steps and plots are shown. */
  select(arm) {
    this.arms.forEach(({ root, tab }, index) => {
      root.hidden = index !== arm;
      tab.setAttribute("aria-pressed", String(index === arm));
    });
  }

  /**
   * This leaves the cell in some pose.
   * @param {number} time
   * @param {Pair[]} contacts
   */
  seek(time, contacts) {
    for (const { parts } of this.arms) for (const part of parts) part?.seek(time);
    const list = byId("contacts");
    list.replaceChildren();
    // Asking for a width lays the page out, which most frames can do without.
    const most = contacts.length > 1 && byId("viewport").clientWidth < NARROW_SCENE ? 1 : MOST_CONTACTS_LISTED;
    for (const pair of contacts.slice(0, most)) add(list, "li", describeContact(pair, this.data) + ifEarly(pair));
    if (contacts.length > most) add(list, "li", `and ${contacts.length - most} more`);
  }
}
