"""Reads a live MuJoCo model's arrays in one form, whatever its version, and notices later edits to them."""

import numpy as np
from numpy.typing import ArrayLike

from ._base import Array
from ._mujoco_control import MjData, MjModel, import_mujoco

# What may change under a robot and a world: the state, poses, which are followed or compared, and looks.
FREE_TO_CHANGE = {
    *("qpos", "mocap_pos", "mocap_quat", "eq_active", "eq_data", "key_qpos", "overlaps0"),
    *("body_pos", "body_quat", "geom_pos", "geom_quat", "site_pos", "site_quat"),
    *("names", "geom_group", "geom_matid", "geom_rgba", "mat_rgba"),
}


def signature_offset() -> int:
    """What this version adds to the ids of an excluded pair of bodies. MuJoCo 2 counts them from 1."""
    mujoco = import_mujoco()
    if mujoco.mj_version() >= 320:
        return 0
    probe = mujoco.MjModel.from_xml_string(
        '<mujoco><worldbody><body name="a"/><body name="b"/></worldbody>'
        '<contact><exclude body1="a" body2="b"/></contact></mujoco>'
    )
    return int(probe.exclude_signature[0]) - (1 << 16 | 2)


def overlaps_as_drawn(model: MjModel) -> list[int]:
    """The ids of each two geoms that overlap at `qpos0`."""
    mujoco = import_mujoco()
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    mujoco.mj_collision(model, data)
    return [geom for one in data.contact if one.dist < 0 for geom in (one.geom1, one.geom2)]


def gap_narrows_margin() -> bool:
    """Whether this version pushes only within the margin less the gap. Later ones push within all of the margin."""
    mujoco = import_mujoco()
    model = mujoco.MjModel.from_xml_string(
        '<mujoco><worldbody><geom size="1" margin="1" gap="1"/>'
        '<body pos="2.5 0 0"><freejoint/><geom size="1"/></body></worldbody></mujoco>'
    )
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    return bool(data.nefc == 0)


def forces_on(model: MjModel) -> list[bool]:
    """Whether springs, dampers and friction act. Older versions have one flag for the first two."""
    bits = {name: int(bit) for name, bit in import_mujoco().mjtDisableBit.__members__.items()}
    springs, dampers = (bits.get(name) or bits["mjDSBL_PASSIVE"] for name in ("mjDSBL_SPRING", "mjDSBL_DAMPER"))
    friction = bits["mjDSBL_FRICTIONLOSS"] | bits["mjDSBL_CONSTRAINT"]
    return [not model.opt.disableflags & flags for flags in (springs, dampers, friction)]


def read_array(model: MjModel, data: MjData, couplings: bool, name: str) -> Array:
    """What the conversion asks for. Anything that this version of MuJoCo lacks is empty."""
    bits, off = import_mujoco().mjtDisableBit, model.opt.disableflags
    values: ArrayLike
    if name == "names":
        values = np.frombuffer(model.names, np.uint8)
    elif name == "filterparent":
        values = np.array([not off & int(bits.mjDSBL_FILTERPARENT)])
    elif name == "exclude_signature":
        values = model.exclude_signature - signature_offset()
    elif name == "gravity":
        values = model.opt.gravity * (not off & int(bits.mjDSBL_GRAVITY))
    elif name == "forces_on":
        values = np.array(forces_on(model))
    elif name == "compensates":
        # MuJoCo notices a `body_gravcomp` that was set after compiling only in `mj_setConst`.
        noticed = getattr(model, "flg_gravcomp", getattr(model, "ngravcomp", True))
        values = np.array([bool(noticed) and any(forces_on(model)[:2])])
    elif name == "overlaps0":
        values = overlaps_as_drawn(model)
    elif name in ("geom_margin", "pair_margin"):
        gaps = getattr(model, name.replace("margin", "gap"))
        values = getattr(model, name) - gaps * (gaps.any() and gap_narrows_margin())
    elif name == "eq_active":
        enabled = couplings and not off & (int(bits.mjDSBL_EQUALITY) | int(bits.mjDSBL_CONSTRAINT))
        values = (data if hasattr(data, name) else model).eq_active * enabled
    else:
        values = getattr(data if name in ("qpos", "mocap_pos", "mocap_quat") else model, name, np.empty(0))
    return np.asarray(values, dtype=np.float64).ravel()


class ModelReader:
    """Gives arrays as `read_array` does, and remembers those that must then stay as they are."""

    def __init__(self, model: MjModel, data: MjData, couplings: bool) -> None:
        self.model, self.data, self.couplings = model, data, couplings
        self.seen = {name: np.copy(self.stored(name)) for name in ("geom_gap", "pair_gap")}

    def __call__(self, name: str) -> Array:
        if name not in FREE_TO_CHANGE:
            self.seen[name] = np.copy(self.stored(name))
        return read_array(self.model, self.data, self.couplings, name)

    def stored(self, name: str) -> Array:
        """The model's own array if it has one, which is quicker to compare."""
        own: Array | None = getattr(self.model, name, None)
        return read_array(self.model, self.data, self.couplings, name) if own is None else own

    def first_edited(self) -> str | None:
        return next((name for name, before in self.seen.items() if not np.array_equal(self.stored(name), before)), None)
