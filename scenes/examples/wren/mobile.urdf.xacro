<?xml version="1.0"?>
<!-- The arm on a cart that can move in any direction. mobile.srdf.xacro sets it free in the plane. -->
<robot name="mobile_wren" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="wren.urdf"/>

  <xacro:property name="size" value="${[0.7, 0.5, 0.3]}"/>
  <xacro:property name="wheel_radius" value="0.08"/>
  <xacro:property name="mass" value="45"/>

  <xacro:macro name="solid" params="colour xyz rpy:='0 0 0' *shape">
    <visual>
      <origin xyz="${xyz}" rpy="${rpy}"/>
      <geometry><xacro:insert_block name="shape"/></geometry>
      <material name="${colour}"/>
    </visual>
    <collision>
      <origin xyz="${xyz}" rpy="${rpy}"/>
      <geometry><xacro:insert_block name="shape"/></geometry>
    </collision>
  </xacro:macro>

  <xacro:macro name="wheel" params="front left">
    <xacro:solid colour="graphite" xyz="${front * 0.24} ${left * (size[1] / 2 + 0.02)} ${wheel_radius}" rpy="${pi / 2} 0 0">
      <cylinder radius="${wheel_radius}" length="0.04"/>
    </xacro:solid>
  </xacro:macro>

  <link name="cart">
    <inertial>
      <origin xyz="0 0 0.2"/>
      <mass value="${mass}"/>
      <inertia ixx="${mass * (size[1]**2 + size[2]**2) / 12}" ixy="0" ixz="0"
               iyy="${mass * (size[0]**2 + size[2]**2) / 12}" iyz="0"
               izz="${mass * (size[0]**2 + size[1]**2) / 12}"/>
    </inertial>
    <xacro:solid colour="teal" xyz="0 0 0.2"><box size="${size[0]} ${size[1]} ${size[2]}"/></xacro:solid>
    <xacro:wheel front="1" left="1"/>
    <xacro:wheel front="1" left="-1"/>
    <xacro:wheel front="-1" left="1"/>
    <xacro:wheel front="-1" left="-1"/>
  </link>

  <joint name="arm_mount" type="fixed">
    <parent link="cart"/>
    <child link="base"/>
    <origin xyz="0.15 0 0.35"/>
  </joint>
</robot>
