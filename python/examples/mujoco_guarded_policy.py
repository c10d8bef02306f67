"""Runs a random policy in MuJoCo, bare and then behind the servo: python mujoco_guarded_policy.py [SECONDS]"""

import argparse
import sys
from pathlib import Path

import clearway as cw
import mujoco
import numpy as np

HERE = Path(__file__).resolve().parent  # Once installed, the models are beside this file.
MODELS = HERE / "mjcf" if (HERE / "mjcf").is_dir() else HERE.parents[1] / "scenes/examples/mjcf"
RATE = 100  # Of the servo.
ACTION_TICKS = 70  # How long the policy keeps to each action.


def run(seconds: float, seed: int, *, guarded: bool) -> int:
    """Prints what the arm did, and returns how many ticks had a contact."""
    model = mujoco.MjModel.from_xml_path(str(MODELS / "cell.xml"))
    data = mujoco.MjData(model)
    mujoco.mj_resetDataKeyframe(model, data, model.key("home").id)
    sim = cw.MujocoSimulation(model, data)
    sim.world.margin = sim.world.self_margin = 0.003  # For the tracking error, which no proof covers.
    arm = sim.group("tool", velocity=2, acceleration=8, jerk=200)
    # The bare policy has the same limits on its motion, and knows of no obstacle.
    world = sim.world if guarded else cw.World()
    servo = cw.Servo(cw.CollisionModel(arm), world, arm.config(sim.state), rate=RATE, detours="off")

    random = np.random.default_rng(seed)
    contacts, travel, error = 0, 0.0, 0.0
    mujoco.mj_forward(model, data)
    for tick in range(round(seconds * RATE)):
        if tick % ACTION_TICKS == 0:  # Joint positions that reach down among the clutter, or into the table.
            action = cw.JointTarget(random.uniform([-0.8, 0.2, 1.2, -1, 0.3, -2], [0.8, 1, 2, 1, 1.4, 2]))
            if guarded:
                sim.refresh()
                servo.set_world(sim.world)
        before = data.site("tool").xpos.copy()
        playback = sim.follow(servo, servo.step(action))
        contacts += bool(playback.contacts)
        error = max(error, playback.error)
        travel += float(np.linalg.norm(data.site("tool").xpos - before))
    print(
        f"{'Guarded' if guarded else 'Bare'}: {contacts} ticks with a contact; the tool travelled {travel:.1f} m, "
        f"and was up to {error * 1000:.2f} mm off"
    )
    return contacts


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seconds", type=float, nargs="?", default=60, help="of simulated time (default: 60)")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    run(arguments.seconds, arguments.seed, guarded=False)
    sys.exit(1 if run(arguments.seconds, arguments.seed, guarded=True) else 0)
