// The verdict, the plots and the tables beside the scene.
import { add, byId, fixed, millimetres } from "./dom.js";
import { sampleAll } from "./motion.js";
import { Plot } from "./plot.js";
import { SpeedPlot } from "./speed.js";

const JOINT_COLOURS = [
  "#2f6fde",
  "#e8890c",
  "#14a06c",
  "#c93f8d",
  "#7b57d6",
  "#12a5c4",
  "#8c6239",
  "#8aa312",
  "#5f6b7a",
];
/** @type {{kind: "self" | "obstacle", colour: string}[]} */
const GAP_KINDS = [
  { kind: "self", colour: "#a3adba" },
  { kind: "obstacle", colour: "#0b7f86" },
];
const MOST_CONTACTS_LISTED = 8;

/**
 * @param {PageData} data
 * @param {(time: number) => void} seek
 */
function showVerdict(data, seek) {
  const proved = data.status === "success";
  document.title = `${data.name} · clearway`;
  document.body.classList.toggle("failed", !proved);
  byId("name").textContent = data.name;
  byId("status").textContent = proved ? "✓ proved" : data.status.replaceAll("_", " ");
  byId("message").textContent = proved
    ? "Free and inside every limit, at every instant."
    : `${data.message.charAt(0).toUpperCase()}${data.message.slice(1)}`;
  if (!proved && data.fault === undefined) byId("message").append(". The motion is neither proved nor refuted.");

  /** @type {(name: string, value: string) => void} */
  const figure = (name, value) => {
    const box = add(byId("figures"), "div");
    add(box, "dt", name);
    add(box, "dd", value);
  };
  if (data.duration > 0) figure("Duration", `${fixed(data.duration, 2)} s`);
  if (data.planningTime !== undefined) figure("Planned in", `${fixed(data.planningTime * 1000, 1)} ms`);

  /** @type {(name: string, pair: PageData["selfClearance"]) => void} */
  const least = (name, pair) => {
    if (!pair) return;
    const box = add(byId("least"), "div");
    add(box, "dt", name);
    const where = `${pair.first} to ${pair.second}, at ${fixed(pair.time, 2)} s`;
    add(add(box, "dd", millimetres(pair.distance)), "button", where).addEventListener("click", () => seek(pair.time));
  };
  least("Least to obstacles", data.obstacleClearance);
  least("Least within the robot", data.selfClearance);

  byId("warnings-section").hidden = data.warnings.length === 0;
  byId("warnings-count").textContent = `${data.warnings.length} warning${data.warnings.length === 1 ? "" : "s"}`;
  for (const warning of data.warnings) add(byId("warnings"), "li", warning);
}

/**
 * @param {PageData} data
 * @param {(time: number) => void} seek
 */
function plotClearance(data, seek) {
  // The last few millimetres matter most.
  /** @type {(metres: number) => number} */
  const scale = (metres) => Math.sign(metres) * Math.sqrt(Math.abs(metres));
  const distances = data.gaps.flatMap((gap) => GAP_KINDS.flatMap(({ kind }) => gap[kind]?.distance ?? []));
  const margins = data.gaps.flatMap(({ time, obstacle }) => (obstacle ? [{ time, margin: obstacle.margin }] : []));
  // Where the nearest pairs have margins of their own, a curve takes the place of the level.
  const level = margins.every(({ margin }) => margin === data.margin) ? data.margin : 0;
  const high = Math.max(0.001, 1.5 * level, ...margins.map(({ margin }) => 1.5 * margin), ...distances);
  const marks = new Set([level, high, 0, ...[0.01, 0.1, 1].filter((mark) => mark < high)]);
  const levels = [...marks].map((mark) => ({
    value: scale(mark),
    label: `${fixed(mark * 1000, mark > 0 && mark < 0.01 ? 1 : 0)} mm`,
    limit: mark === level,
  }));
  const plot = new Plot(
    byId("clearance"),
    data.duration,
    [scale(Math.min(0, ...distances)), scale(high)],
    levels,
    seek,
  );
  if (margins.some(({ margin }) => margin !== level)) {
    const times = margins.map(({ time }) => time);
    const values = margins.map(({ margin }) => scale(margin));
    plot.addCurve(times, values, "").classList.add("limit");
  }
  for (const { kind, colour } of GAP_KINDS) {
    const points = data.gaps.flatMap(({ time, [kind]: pair }) => (pair ? [[time, scale(pair.distance)]] : []));
    if (points.length > 0)
      plot.addCurve(
        points.map(([time]) => time),
        points.map(([, value]) => value),
        colour,
      );
    byId(`nearest-${kind}`).style.setProperty("--curve", colour);
  }
  return plot;
}

/**
 * @param {Pair} pair
 * @param {ZoneData | undefined} zone
 */
function describeContact({ first, second, distance }, zone) {
  if (distance < -2e-6 && second === zone?.name) return `${first} is ${millimetres(-distance)} outside the zone`;
  if (distance < -2e-6) return `${first} is ${millimetres(-distance)} inside ${second}`;
  if (distance > 2e-6) return `${first} is only ${millimetres(distance)} from ${second}`;
  return `${first} touches ${second}`;
}

export class Panel {
  /**
   * @param {PageData} data
   * @param {import("./cell.js").Cell} cell
   * @param {(time: number) => void} seek
   */
  constructor(data, cell, seek) {
    this.data = data;
    showVerdict(data, seek);
    this.rows = data.joints
      .flatMap(({ name, slides, limits }, joint) => (limits ? [{ name, slides, limits, joint }] : []))
      .map((planned, index) => {
        const colour = JOINT_COLOURS[index % JOINT_COLOURS.length];
        const element = add(byId("joints"), "tr");
        const title = add(element, "td");
        add(title, "i").style.background = colour;
        title.append(planned.name);
        title.title = planned.name;
        const cells = [0, 1, 2].map(() => add(element, "td"));
        return { ...planned, colour, element, cells, curves: /** @type {Element[]} */ ([]) };
      });
    for (const row of this.rows) {
      row.element.addEventListener("pointerenter", () => this.singleOut(row.joint));
      row.element.addEventListener("pointerleave", () => this.singleOut(undefined));
    }

    /** @type {(Plot | SpeedPlot)[]} */
    this.plots = [];
    byId("plots").hidden = data.duration === 0;
    byId("clearance-section").hidden = data.gaps.length === 0;
    byId("tool-speed-section").hidden = data.speeds.length === 0;
    if (data.duration > 0) {
      if (data.speeds.length > 0) this.plots.push(new SpeedPlot(data, cell, seek));
      const samples = sampleAll(data);
      this.plots.push(this.plotShares(samples, "velocity", "velocities", seek));
      this.plots.push(this.plotShares(samples, "acceleration", "accelerations", seek));
      if (data.gaps.length > 0) this.plots.push(plotClearance(data, seek));
    }

    byId("events-section").hidden = data.events.length === 0;
    this.events = data.events.map(({ time, text }) => {
      const button = add(add(byId("events"), "li"), "button");
      add(button, "time", `${fixed(time, 2)} s`);
      button.append(text);
      button.addEventListener("click", () => seek(time));
      return { time, button };
    });
  }

  /**
   * Plots each joint as a share of its own limit, so that all have one scale.
   * @param {(JointStates & {time: number})[]} samples
   * @param {"velocity" | "acceleration"} limit
   * @param {"velocities" | "accelerations"} field
   * @param {(time: number) => void} seek
   */
  plotShares(samples, limit, field, seek) {
    const shares = this.rows.map((row) => samples.map((sample) => sample[field][row.joint] / row.limits[limit]));
    const most = shares.flat().reduce((largest, share) => Math.max(largest, Math.abs(share)), 1);
    const levels = [1, -1, 0].map((value) => ({ value, label: `${fixed(100 * value, 0)}%`, limit: value !== 0 }));
    const plot = new Plot(byId(limit), this.data.duration, [-most, most], levels, seek);
    const times = samples.map(({ time }) => time);
    this.rows.forEach((row, index) => row.curves.push(plot.addCurve(times, shares[index], row.colour)));
    return plot;
  }

  /** @param {number | undefined} joint The one whose curves stand out. */
  singleOut(joint) {
    for (const row of this.rows) {
      for (const curve of row.curves) curve.classList.toggle("faint", joint !== undefined && row.joint !== joint);
    }
  }

  /**
   * @param {number} time
   * @param {JointStates} state
   * @param {Gap | undefined} gap
   */
  seek(time, state, gap) {
    for (const plot of this.plots) plot.seek(time);
    for (const { joint, slides, cells } of this.rows) {
      cells[0].textContent = `${fixed(state.positions[joint], 3)} ${slides ? "m" : "rad"}`;
      cells[1].textContent = fixed(state.velocities[joint], 2);
      cells[2].textContent = fixed(state.accelerations[joint], 2);
    }
    for (const event of this.events) event.button.classList.toggle("done", event.time <= time);
    if (!gap) return;
    for (const { kind } of GAP_KINDS) {
      const pair = gap[kind];
      const line = byId(`nearest-${kind}`);
      line.hidden = !pair;
      if (pair) line.textContent = `${millimetres(pair.distance)} from ${pair.first} to ${pair.second}`;
    }
    byId("contacts-section").hidden = gap.contacts.length === 0;
    const list = byId("contacts");
    list.replaceChildren();
    for (const pair of gap.contacts.slice(0, MOST_CONTACTS_LISTED))
      add(list, "li", describeContact(pair, this.data.zone));
    if (gap.contacts.length > MOST_CONTACTS_LISTED)
      add(list, "li", `and ${gap.contacts.length - MOST_CONTACTS_LISTED} more`);
  }
}
