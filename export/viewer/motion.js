// The state of the joints, and their clearances, at any time.

const CURVE_SAMPLES = 600;

/**
 * The index of the last item that is not after `time`, or 0 if all are.
 * @template T
 * @param {T[]} items In order of time.
 * @param {number} time
 * @param {(item: T) => number} timeOf
 */
export function indexAt(items, time, timeOf) {
  let low = 0;
  let high = items.length;
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (timeOf(items[middle]) <= time) low = middle;
    else high = middle;
  }
  return low;
}

/**
 * Position, velocity and acceleration at the share `u` of the quintic that takes `h` seconds between two points.
 * @param {JointStates} from
 * @param {JointStates} to
 * @param {number} joint
 * @param {number} h
 * @param {number} u
 */
function quintic(from, to, joint, h, u) {
  const c1 = from.velocities[joint] * h;
  const c2 = (from.accelerations[joint] * h * h) / 2;
  const p = to.positions[joint] - from.positions[joint] - c1 - c2;
  const v = to.velocities[joint] * h - c1 - 2 * c2;
  const a = to.accelerations[joint] * h * h - 2 * c2;
  const [c3, c4, c5] = [10 * p - 4 * v + a / 2, -15 * p + 7 * v - a, 6 * p - 3 * v + a / 2];
  return [
    from.positions[joint] + u * (c1 + u * (c2 + u * (c3 + u * (c4 + u * c5)))),
    (c1 + u * (2 * c2 + u * (3 * c3 + u * (4 * c4 + u * 5 * c5)))) / h,
    (2 * c2 + u * (6 * c3 + u * (12 * c4 + u * 20 * c5))) / (h * h),
  ];
}

/**
 * @param {Stage} stage
 * @param {number} time On the page's clock. It is clamped to the stage.
 * @returns {JointStates}
 */
export function sampleStage(stage, time) {
  const rest = () => stage.values.map(() => 0);
  const state = { positions: [...stage.values], velocities: rest(), accelerations: rest() };
  const local = time - stage.start;
  const index = indexAt(stage.points, local, (point) => point.time);
  const [from, to] = [stage.points[index], stage.points[index + 1]];
  stage.joints.forEach((joint, column) => {
    [state.positions[joint], state.velocities[joint], state.accelerations[joint]] =
      to && local > from.time
        ? quintic(from, to, column, to.time - from.time, (local - from.time) / (to.time - from.time))
        : [from.positions[column], from.velocities[column], from.accelerations[column]];
  });
  return state;
}

/**
 * @param {ArmData} arm
 * @param {number} time
 */
export function stageAt(arm, time) {
  return arm.stages[indexAt(arm.stages, time, (stage) => stage.start)];
}

/**
 * The last sample of an arm's clearances that is not after a time.
 * @param {ArmData} arm
 * @param {number} time
 */
export function gapAt(arm, time) {
  return arm.gaps.at(indexAt(arm.gaps, time, (gap) => gap.time));
}

/**
 * The pairs that break their rules. One between two arms is listed once.
 * @param {PageData} data
 * @param {number} time
 */
export function contactsAt(data, time) {
  const all = data.arms.flatMap((arm) => gapAt(arm, time)?.contacts ?? []);
  return all.filter(
    (pair, i) => !all.slice(0, i).some((one) => one.first === pair.second && one.second === pair.first),
  );
}

/**
 * How far along the timeline a time is, as a percentage.
 * @param {TimeSpan} span
 * @param {number} time
 */
export function shareOf({ begin, end }, time) {
  return (100 * (time - begin)) / (end - begin);
}

/**
 * States all along an arm's motion: at each point, and often enough between them to draw the curve.
 * @param {ArmData} arm
 * @param {number} duration Of the timeline.
 * @returns {(JointStates & {time: number})[]}
 */
export function sampleAll(arm, duration) {
  return arm.stages.flatMap((stage) =>
    stage.points.flatMap((point, index) => {
      const span = (stage.points[index + 1] ?? point).time - point.time;
      const count = span > 0 ? Math.ceil(CURVE_SAMPLES * (span / duration)) : 1;
      return Array.from({ length: count }, (_, step) => {
        const time = stage.start + point.time + (span * step) / count;
        return { time, ...sampleStage(stage, time) };
      });
    }),
  );
}
