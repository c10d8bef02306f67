// The data in a page, as export/src/page_*.cpp write it. Units are metres, radians and seconds.

/** x, y, z, then a quaternion as x, y, z, w. */
type Pose = number[];

type Shape =
  | { type: "box"; size: number[] }
  | { type: "sphere"; radius: number }
  | { type: "cylinder" | "capsule"; radius: number; length: number }
  | { type: "mesh"; mesh: number }
  | Cloud;

/** Base64 of little-endian 32-bit floats: x, y and z of each point, and the diameter or side of each. */
interface Cloud {
  type: "balls" | "cubes";
  centres: string;
  widths: string;
}

interface Part {
  shape: Shape;
  /** In the frame of its link or body. */
  pose: Pose;
  rgba?: number[];
}

/** Base64 of little-endian 32-bit floats and indices. */
interface MeshData {
  vertices: string;
  triangles: string;
}

interface LinkData {
  name: string;
  /** An earlier link, or -1 for the world. */
  parent: number;
  pose: Pose;
  /** The link moves along or about `axis` by `multiplier` times the value of `joint`, plus `offset`. */
  drive?: { joint: number; slides: boolean; axis: number[]; multiplier: number; offset: number };
  visuals: Part[];
  collisions: Part[];
}

interface Placement {
  /** The link that carries the body, or -1 for the world. */
  link: number;
  pose: Pose;
  /** In place of the pose, in order of time. */
  motion?: Keyframe3[];
}

interface Keyframe3 {
  time: number;
  pose: Pose;
}

interface BodyData extends Placement {
  name: string;
  /** The one that owns it, or else the first. Its stages place the body, on its links. */
  arm: number;
  parts: Part[];
  /** Whether it is ever attached. */
  carried: boolean;
  /** Whether it is ever carried, moved or absent. If so, it is only where a stage places it. */
  changes: boolean;
}

interface ZoneData {
  /** As contacts have it. */
  name: string;
  size: number[];
  pose: Pose;
}

/** The frame of an arm's link or of a body. With neither, the world's. */
interface Anchor {
  link?: number;
  body?: number;
}

interface PathData {
  frame: Anchor;
  /** Base64 of little-endian 32-bit floats: x, y and z of each corner of a polyline. */
  points: string;
  /** The point that a failed plan got to. */
  stop?: number;
}

/** A tool's motion in a frame during one move. */
interface Stretch {
  stage: number;
  begin: number;
  end: number;
  tool: Anchor;
  frame: Anchor;
}

interface SpeedData extends Stretch {
  speed?: number;
  minSpeed?: number;
  /** Whether the move follows a path. The limits then hold only between `followTimes`, which may not be known. */
  isPath: boolean;
  followTimes?: number[];
  /** A moving body that the speed is relative to, and its steady velocity. */
  tracked?: string;
  drift?: number[];
}

interface JointData {
  name: string;
  slides: boolean;
  /** Only a planned joint has them. */
  limits?: JointLimits;
}

interface JointLimits {
  lower?: number;
  upper?: number;
  velocity: number;
  acceleration: number;
}

interface JointStates {
  positions: number[];
  velocities: number[];
  accelerations: number[];
}

/** A stretch of time in which no body is added, moved, removed, taken or left. */
interface Stage {
  start: number;
  /** Of every joint. Those in `joints` follow `points` instead. */
  values: number[];
  joints: number[];
  points: (JointStates & { time: number })[];
  /** Of each of the arm's bodies that changes, if it is there. */
  placements: (Placement & { body: number })[];
}

/** With several arms, a link's name is "ARM/LINK" throughout. */
interface Pair {
  first: string;
  second: string;
  distance: number;
  /** The distance that it must keep. */
  margin: number;
  /** Seconds by which the second, which belongs to another arm, is then ahead of its time. */
  earlyBy?: number;
}

type GapKind = "obstacle" | "arms" | "self";

interface Gap {
  time: number;
  /** The nearest pair with an obstacle or another mechanism of the same model. */
  obstacle?: Pair;
  /** That with another arm or what it handles, within the skew. */
  arms?: Pair;
  /** That within the robot. */
  self?: Pair;
  contacts: Pair[];
  /** The pairs that are left out of all those. */
  resting: { first: string; second: string }[];
}

interface TimeSpan {
  begin: number;
  end: number;
}

interface StepData {
  text: string;
  /** Its moves and events, as far as the page shows them. */
  acts: (TimeSpan & { text: string })[];
}

/** It begins below 0 if an arm is under way at time 0. */
interface PageData extends TimeSpan {
  /** When the last arm is done. Obstacles may move on until `end`. */
  done: number;
  name: string;
  status: string;
  message: string;
  warnings: string[];
  /** Of a scene of arms. */
  skew?: number;
  /** The first, with the links, bodies or joint that it names. */
  fault?: { time: number; arm: number; names: string[] };
  planningTime?: number;
  reach?: ReachData;
  meshes: MeshData[];
  bodies: BodyData[];
  arms: ArmData[];
}

/** As `clearway reach` writes it. */
interface ReachData {
  link: string;
  step: number;
  directions: number[][];
  places: { xyz: number[]; reached: number[]; blocked: number[] }[];
}

/** All its times are on the page's clock. */
interface ArmData {
  /** Empty for a scene's one robot. */
  name: string;
  begins: number;
  /** Of the pairs that have none of their own. */
  margin: number;
  links: LinkData[];
  zone?: ZoneData;
  joints: JointData[];
  /** They span the page's time. */
  stages: Stage[];
  /** None if the scene has one robot and a goal. */
  steps: StepData[];
  failedStep?: number;
  gaps: Gap[];
  /** The links whose ways through the world are drawn, but during `traces`. */
  tools: number[];
  /** The poses that goals ask for. */
  targets: { frame: Anchor; pose: Pose }[];
  paths: PathData[];
  /** In order of time. */
  traces: Stretch[];
  speeds: SpeedData[];
  ghost?: { label: string; values: number[] };
}

/** What the parts of the page ask of the whole. */
interface PageActions {
  /** Pauses at a time, and shows an arm's plots. */
  seek(time: number, arm?: number): void;
  visit(mark: import("./marks.js").Mark): void;
}

/** The page's own copy of three.js, as a global. */
declare const THREE: typeof import("three") & typeof import("three/examples/jsm/controls/OrbitControls");
declare namespace THREE {
  type BufferGeometry = import("three").BufferGeometry;
  type Box3 = import("three").Box3;
  type Material = import("three").Material;
  type Mesh = import("three").Mesh;
  type Object3D = import("three").Object3D;
  type Ray = import("three").Ray;
  type Vector3 = import("three").Vector3;
}

interface Window {
  clearway: { seek(time: number): void; position(name: string): number[] | undefined };
}
