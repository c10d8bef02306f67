<mujoco><compiler angle='radian'/>
    <asset><hfield name="hill" nrow="2" ncol="3" size="1 1 .5 .1" elevation="0 1 0 0 0 0"/></asset>
    <worldbody>
      <geom name="hill" type="hfield" hfield="hill"/><geom name="sign" size="1" contype="0" conaffinity="0"/>
      <body name="crate" pos="1 2 3"><freejoint/><geom type="box" size=".1 .2 .3" pos="0 0 1"/></body>
    </worldbody></mujoco>