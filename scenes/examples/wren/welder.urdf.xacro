<?xml version="1.0"?>
<!-- The arm with a welding torch in its gripper, and a turntable in front of it. The two make one tree. -->
<robot name="welding_wren" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="wren.urdf"/>

  <xacro:property name="bend" value="${pi / 4}"/>  <!-- Of the torch's neck. -->

  <xacro:macro name="solid" params="colour z *shape">
    <visual>
      <origin xyz="0 0 ${z}"/>
      <geometry><xacro:insert_block name="shape"/></geometry>
      <material name="${colour}"/>
    </visual>
    <collision>
      <origin xyz="0 0 ${z}"/>
      <geometry><xacro:insert_block name="shape"/></geometry>
    </collision>
  </xacro:macro>

  <xacro:macro name="mount" params="parent child xyz pitch:=0">
    <joint name="${child}_mount" type="fixed">
      <parent link="${parent}"/>
      <child link="${child}"/>
      <origin xyz="${xyz}" rpy="0 ${pitch} 0"/>
    </joint>
  </xacro:macro>

  <link name="bench"/>
  <xacro:mount parent="bench" child="base" xyz="0 0 0"/>

  <link name="torch">
    <xacro:solid colour="graphite" z="0"><box size="0.04 0.08 0.05"/></xacro:solid>
    <xacro:solid colour="graphite" z="0.055"><cylinder radius="0.009" length="0.07"/></xacro:solid>
  </link>
  <link name="nozzle">
    <xacro:solid colour="graphite" z="0"><sphere radius="0.009"/></xacro:solid>
    <xacro:solid colour="teal" z="0.035"><cylinder radius="0.009" length="0.07"/></xacro:solid>
  </link>
  <link name="wire_tip"/>  <!-- The wire runs along its z axis. -->
  <xacro:mount parent="tool" child="torch" xyz="0 0 0"/>
  <xacro:mount parent="torch" child="nozzle" xyz="0 0 0.09" pitch="${bend}"/>
  <xacro:mount parent="nozzle" child="wire_tip" xyz="0 0 0.09"/>

  <link name="pedestal">
    <xacro:solid colour="graphite" z="0.04"><box size="0.24 0.24 0.08"/></xacro:solid>
  </link>
  <link name="platter">
    <xacro:solid colour="teal" z="-0.01"><cylinder radius="0.22" length="0.02"/></xacro:solid>
  </link>
  <xacro:mount parent="bench" child="pedestal" xyz="0.75 0 0"/>
  <joint name="turntable" type="revolute">
    <parent link="pedestal"/>
    <child link="platter"/>
    <origin xyz="0 0 0.1"/>
    <axis xyz="0 0 1"/>
    <limit lower="${-2 * pi}" upper="${2 * pi}" velocity="1" effort="200"/>
  </joint>
</robot>
