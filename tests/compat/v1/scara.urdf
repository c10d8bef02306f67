<?xml version="1.0"?>
<robot name="scara">
  <link name="base"/>
  <link name="upper">
    <inertial><origin xyz="0.2 0 0"/><mass value="2"/><inertia ixx="0.01" ixy="0" ixz="0" iyy="0.01" iyz="0" izz="0.01"/></inertial>
    <collision><origin xyz="0.2 0 0"/><geometry><box size="0.4 0.06 0.04"/></geometry></collision>
  </link>
  <link name="fore">
    <inertial><origin xyz="0.15 0 0"/><mass value="1"/><inertia ixx="0.01" ixy="0" ixz="0" iyy="0.01" iyz="0" izz="0.01"/></inertial>
    <collision><origin xyz="0.15 0 0"/><geometry><box size="0.3 0.05 0.04"/></geometry></collision>
  </link>
  <link name="quill">
    <inertial><origin xyz="0 0 -0.15"/><mass value="0.5"/><inertia ixx="0.01" ixy="0" ixz="0" iyy="0.01" iyz="0" izz="0.01"/></inertial>
    <collision><origin xyz="0 0 -0.15"/><geometry><cylinder radius="0.015" length="0.3"/></geometry></collision>
  </link>
  <link name="cup">
    <inertial><origin xyz="0 0 0.02"/><mass value="0.1"/><inertia ixx="0.01" ixy="0" ixz="0" iyy="0.01" iyz="0" izz="0.01"/></inertial>
    <collision><origin xyz="0 0 0.02"/><geometry><sphere radius="0.02"/></geometry></collision>
  </link>
  <link name="latch">
    <inertial><origin xyz="0 0 0"/><mass value="0.05"/><inertia ixx="0.01" ixy="0" ixz="0" iyy="0.01" iyz="0" izz="0.01"/></inertial>
    <collision><origin xyz="0 0 0"/><geometry><box size="0.01 0.01 0.02"/></geometry></collision>
  </link>
  <joint name="shoulder" type="revolute">
    <parent link="base"/><child link="upper"/><origin xyz="0 0 0.55"/><axis xyz="0 0 1"/>
    <limit lower="-2.5" upper="2.5" velocity="2" effort="8"/>
  </joint>
  <joint name="elbow" type="revolute">
    <parent link="upper"/><child link="fore"/><origin xyz="0.4 0 -0.05"/><axis xyz="0 0 1"/>
    <limit lower="-2.5" upper="2.5" velocity="3" effort="5"/>
  </joint>
  <joint name="lift" type="prismatic">
    <parent link="fore"/><child link="quill"/><origin xyz="0.3 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-0.15" upper="0.15" velocity="0.8" effort="60"/>
  </joint>
  <joint name="twist" type="revolute">
    <parent link="quill"/><child link="cup"/><origin xyz="0 0 -0.34"/><axis xyz="0 0 1"/>
    <limit lower="-3" upper="3" velocity="6" effort="2"/>
  </joint>
  <joint name="catch" type="prismatic">
    <parent link="cup"/><child link="latch"/><origin xyz="0.04 0 0.02"/><axis xyz="1 0 0"/>
    <limit lower="0" upper="0.02" velocity="0.1" effort="10"/>
  </joint>
</robot>
