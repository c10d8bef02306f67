<!-- What surrounds arm.xml: a table, a cube to move, and clutter that falls over if it is touched. -->
<mujoco model="table">
  <default>
    <default class="clutter">
      <geom density="300" rgba="0.3 0.5 0.8 1"/>
    </default>
  </default>

  <worldbody>
    <light pos="0 0 2"/>
    <geom name="table" type="box" size="0.9 0.9 0.02" pos="0 0 -0.02" rgba="0.6 0.5 0.4 1"/>
    <body name="cube" pos="0.45 -0.25 0.02">
      <freejoint/>
      <geom type="box" size="0.02 0.02 0.02" rgba="0.8 0.2 0.2 1"/>
    </body>
    <body name="carton" pos="0.45 0 0.14" childclass="clutter">
      <freejoint/>
      <geom type="box" size="0.05 0.03 0.14"/>
    </body>
    <body name="crate" pos="0.62 0.1 0.06" childclass="clutter">
      <freejoint/>
      <geom type="box" size="0.05 0.06 0.06"/>
    </body>
    <body name="book" pos="0.3 0.12 0.11" childclass="clutter">
      <freejoint/>
      <geom type="box" size="0.06 0.02 0.11"/>
    </body>
    <body name="bottle" pos="0.62 -0.12 0.13" childclass="clutter">
      <freejoint/>
      <geom type="cylinder" size="0.035 0.13"/>
    </body>
    <body name="can" pos="0.3 -0.1 0.06" childclass="clutter">
      <freejoint/>
      <geom type="cylinder" size="0.035 0.06"/>
    </body>
    <body name="jar" pos="0.3 0.36 0.09" childclass="clutter">
      <freejoint/>
      <geom type="cylinder" size="0.045 0.09"/>
    </body>
  </worldbody>
</mujoco>
