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

/** The frame of a link or a body. With neither, the world's. */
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
}

interface JointData {
  name: string;
  slides: boolean;
  /** Only a planned joint has them. */
  limits?: { velocity: number; acceleration: number };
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
  /** Of each body that changes, if it is there. */
  placements: (Placement & { body: number })[];
}

interface Pair {
  first: string;
  second: string;
  distance: number;
}

interface Gap {
  time: number;
  /** The nearest pair with an obstacle or another mechanism, and the margin that this pair must keep. */
  obstacle?: Pair & { margin: number };
  /** The nearest pair within the robot. */
  self?: Pair;
  contacts: Pair[];
}

interface PageData {
  name: string;
  status: string;
  message: string;
  warnings: string[];
  duration: number;
  /** When the first fault happens. */
  fault?: number;
  /** Of the pairs that have none of their own. */
  margin: number;
  /** Where each kind of gap is least, if the motion is proved. */
  obstacleClearance?: Pair & { time: number };
  selfClearance?: Pair & { time: number };
  planningTime?: number;
  meshes: MeshData[];
  links: LinkData[];
  bodies: BodyData[];
  zone?: ZoneData;
  joints: JointData[];
  stages: Stage[];
  events: { time: number; text: string }[];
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

/** The page's own copy of three.js, as a global. */
declare const THREE: typeof import("three") & typeof import("three/examples/jsm/controls/OrbitControls");
declare namespace THREE {
  type BufferGeometry = import("three").BufferGeometry;
  type Box3 = import("three").Box3;
  type Material = import("three").Material;
  type Mesh = import("three").Mesh;
  type Object3D = import("three").Object3D;
  type Vector3 = import("three").Vector3;
}

interface Window {
  clearway: { seek(time: number): void; position(name: string): number[] | undefined };
}
