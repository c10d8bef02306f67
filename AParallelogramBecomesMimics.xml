<mujoco><compiler angle='radian'/>
    <asset><mesh name="tip" vertex="0 0 0  .01 0 0  0 .01 0  0 0 .01"/></asset>
    <default><joint axis="0 1 0"/><geom size=".005"/></default>
    <worldbody>
      <body name="crank"><joint name="crank" range="-.5 .5"/><geom/>
        <body name="bar" pos="0 0 .1"><joint name="bar"/><geom type="mesh" mesh="tip"/></body></body>
      <body name="rocker" pos=".05 0 0"><joint name="rocker"/><geom/></body>
    </worldbody>
    <equality><connect body1="rocker" body2="bar" anchor="0 0 .1"/></equality>
    <actuator><motor joint="crank" gear="3" ctrlrange="-2 2"/></actuator></mujoco>