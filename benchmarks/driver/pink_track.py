"""Tracks poses with Pink, in a Python that has it. Reads a job from standard input and prints positions and times."""

import json
import sys
import time

import numpy as np
import pink
import pinocchio as pin


def main() -> None:
    job = json.load(sys.stdin)
    whole = pin.buildModelFromUrdf(job["model"])
    held = [whole.getJointId(name) for name in whole.names[1:] if name not in job["joints"]]
    model = pin.buildReducedModel(whole, held, pin.neutral(whole))
    configuration = pink.Configuration(model, model.createData(), np.array(job["start"]))
    task = pink.FrameTask(job["link"], position_cost=1.0, orientation_cost=0.3)
    positions, times = [], []
    for pose in job["poses"]:
        task.set_target(pin.SE3(np.array(pose)))
        began = time.thread_time()
        velocity = pink.solve_ik(configuration, [task], job["period"], solver="quadprog", damping=1e-6)
        configuration.integrate_inplace(velocity, job["period"])
        times.append(1e6 * (time.thread_time() - began))
        positions.append(configuration.q.tolist())
    json.dump({"positions": positions, "tick_us": times}, sys.stdout)


if __name__ == "__main__":
    main()
