<?xml version="1.0"?>
<robot name="twin_wren" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <!-- Written by ../generate.py: make changes there. -->
  <material name="shell">
    <color rgba="0.93 0.93 0.91 1" />
  </material>
  <material name="graphite">
    <color rgba="0.17 0.18 0.2 1" />
  </material>
  <material name="teal">
    <color rgba="0.05 0.55 0.58 1" />
  </material>
  <link name="bench" />
  <xacro:macro name="arm" params="side y">
    <link name="${side}_base">
      <inertial>
        <origin xyz="0 0 0.043048" />
        <mass value="3.2" />
        <inertia ixx="0.0071423" ixy="0" ixz="0" iyy="0.0071423" iyz="0" izz="0.0087757" />
      </inertial>
      <visual>
        <origin xyz="0 0 0" rpy="0 0 0" />
        <geometry>
          <mesh filename="meshes/base.stl" />
        </geometry>
        <material name="graphite" />
      </visual>
      <collision>
        <origin xyz="0 0 0" rpy="0 0 0" />
        <geometry>
          <mesh filename="meshes/base.stl" />
        </geometry>
      </collision>
    </link>
    <link name="${side}_shoulder">
      <inertial>
        <origin xyz="0 0.018854 0.072121" />
        <mass value="3.6" />
        <inertia ixx="0.010751" ixy="0" ixz="0" iyy="0.0095533" iyz="-0.0021245" izz="0.0084498" />
      </inertial>
      <visual>
        <origin xyz="0 0 0" rpy="0 0 0" />
        <geometry>
          <mesh filename="meshes/shoulder.stl" />
        </geometry>
        <material name="shell" />
      </visual>
      <collision>
        <origin xyz="0 0 0" rpy="0 0 0" />
        <geometry>
          <mesh filename="meshes/shoulder.stl" />
        </geometry>
      </collision>
      <visual>
        <origin xyz="0 0 0.006" rpy="0 0 0" />
        <geometry>
          <cylinder radius="0.0655" length="0.012" />
        </geometry>
        <material name="teal" />
      </visual>
      <collision>
        <origin xyz="0 0 0.006" rpy="0 0 0" />
        <geometry>
          <cylinder radius="0.0655" length="0.012" />
        </geometry>
      </collision>
    </link>
    <link name="${side}_upper_arm">
      <inertial>
        <origin xyz="0 0.07015 0.18427" />
        <mass value="5.4" />
        <inertia ixx="0.133" ixy="0" ixz="0" iyy="0.1314" iyz="-0.00065" izz="0.0099669" />
      </inertial>
      <visual>
        <origin xyz="0 0 0" rpy="0 0 0" />
        <geometry>
          <mesh filename="meshes/upper_arm.stl" />
        </geometry>
        <material name="shell" />
      </visual>
      <collision>
        <origin xyz="0 0 0" rpy="0 0 0" />
        <geometry>
          <mesh filename="meshes/upper_arm.stl" />
        </geometry>
      </collision>
      <visual>
        <origin xyz="0 0.006 0" rpy="-1.5708 0 0" />
        <geometry>
          <cylinder radius="0.0655" length="0.012" />
        </geometry>
        <material name="teal" />
      </visual>
      <collision>
        <origin xyz="0 0.006 0" rpy="-1.5708 0 0" />
        <geometry>
          <cylinder radius="0.0655" length="0.012" />
        </geometry>
      </collision>
    </link>
    <link name="${side}_forearm">
      <inertial>
        <origin xyz="0 -0.072984 0.086459" />
        <mass value="2.3" />
        <inertia ixx="0.018256" ixy="0" ixz="0" iyy="0.017363" iyz="0.0024338" izz="0.003493" />
      </inertial>
      <visual>
        <origin xyz="0 0 0" rpy="0 0 0" />
        <geometry>
          <mesh filename="meshes/forearm.stl" />
        </geometry>
        <material name="shell" />
      </visual>
      <collision>
        <origin xyz="0 0 0" rpy="0 0 0" />
        <geometry>
          <mesh filename="meshes/forearm.stl" />
        </geometry>
      </collision>
      <visual>
        <origin xyz="0 -0.006 0" rpy="1.5708 0 0" />
        <geometry>
          <cylinder radius="0.0535" length="0.012" />
        </geometry>
        <material name="teal" />
      </visual>
      <collision>
        <origin xyz="0 -0.006 0" rpy="1.5708 0 0" />
        <geometry>
          <cylinder radius="0.0535" length="0.012" />
        </geometry>
      </collision>
    </link>
    <link name="${side}_wrist_1">
      <inertial>
        <origin xyz="0 0.0064285 0.073837" />
        <mass value="1.2" />
        <inertia ixx="0.0026423" ixy="0" ixz="0" iyy="0.0025463" iyz="-0.0003726" izz="0.0010403" />
      </inertial>
      <visual>
        <origin xyz="0 0 0" rpy="0 0 0" />
        <geometry>
          <mesh filename="meshes/wrist_1.stl" />
        </geometry>
        <material name="shell" />
      </visual>
      <collision>
        <origin xyz="0 0 0" rpy="0 0 0" />
        <geometry>
          <mesh filename="meshes/wrist_1.stl" />
        </geometry>
      </collision>
      <visual>
        <origin xyz="0 0 0.006" rpy="0 0 0" />
        <geometry>
          <cylinder radius="0.0415" length="0.012" />
        </geometry>
        <material name="teal" />
      </visual>
      <collision>
        <origin xyz="0 0 0.006" rpy="0 0 0" />
        <geometry>
          <cylinder radius="0.0415" length="0.012" />
        </geometry>
      </collision>
    </link>
    <link name="${side}_wrist_2">
      <inertial>
        <origin xyz="0 0.045023 0.02011" />
        <mass value="1" />
        <inertia ixx="0.0013245" ixy="0" ixz="0" iyy="0.0011408" iyz="-0.0002802" izz="0.0009706" />
      </inertial>
      <visual>
        <origin xyz="0 0 0" rpy="0 0 0" />
        <geometry>
          <mesh filename="meshes/wrist_2.stl" />
        </geometry>
        <material name="shell" />
      </visual>
      <collision>
        <origin xyz="0 0 0" rpy="0 0 0" />
        <geometry>
          <mesh filename="meshes/wrist_2.stl" />
        </geometry>
      </collision>
      <visual>
        <origin xyz="0 0.006 0" rpy="-1.5708 0 0" />
        <geometry>
          <cylinder radius="0.0415" length="0.012" />
        </geometry>
        <material name="teal" />
      </visual>
      <collision>
        <origin xyz="0 0.006 0" rpy="-1.5708 0 0" />
        <geometry>
          <cylinder radius="0.0415" length="0.012" />
        </geometry>
      </collision>
    </link>
    <link name="${side}_flange">
      <inertial>
        <origin xyz="0 0 0.0125" />
        <mass value="0.25" />
        <inertia ixx="9.27e-05" ixy="0" ixz="0" iyy="9.27e-05" iyz="0" izz="0.0001594" />
      </inertial>
      <visual>
        <origin xyz="0 0 0.0125" rpy="0 0 0" />
        <geometry>
          <cylinder radius="0.036" length="0.025" />
        </geometry>
        <material name="teal" />
      </visual>
      <collision>
        <origin xyz="0 0 0.0125" rpy="0 0 0" />
        <geometry>
          <cylinder radius="0.036" length="0.025" />
        </geometry>
      </collision>
    </link>
    <link name="${side}_palm">
      <inertial>
        <origin xyz="0 0 0.039375" />
        <mass value="0.7" />
        <inertia ixx="0.0008864" ixy="0" ixz="0" iyy="0.0004073" iyz="0" izz="0.000809" />
      </inertial>
      <visual>
        <origin xyz="0 0 0" rpy="0 0 0" />
        <geometry>
          <mesh filename="meshes/palm.stl" />
        </geometry>
        <material name="graphite" />
      </visual>
      <collision>
        <origin xyz="0 0 0" rpy="0 0 0" />
        <geometry>
          <mesh filename="meshes/palm.stl" />
        </geometry>
      </collision>
    </link>
    <link name="${side}_left_finger">
      <inertial>
        <origin xyz="0 0 0.035" />
        <mass value="0.04" />
        <inertia ixx="1.67e-05" ixy="0" ixz="0" iyy="1.79e-05" iyz="0" izz="1.9e-06" />
      </inertial>
      <visual>
        <origin xyz="0 0 0.035" rpy="0 0 0" />
        <geometry>
          <box size="0.022 0.01 0.07" />
        </geometry>
        <material name="shell" />
      </visual>
      <collision>
        <origin xyz="0 0 0.035" rpy="0 0 0" />
        <geometry>
          <box size="0.022 0.01 0.07" />
        </geometry>
      </collision>
    </link>
    <link name="${side}_right_finger">
      <inertial>
        <origin xyz="0 0 0.035" />
        <mass value="0.04" />
        <inertia ixx="1.67e-05" ixy="0" ixz="0" iyy="1.79e-05" iyz="0" izz="1.9e-06" />
      </inertial>
      <visual>
        <origin xyz="0 0 0.035" rpy="0 0 0" />
        <geometry>
          <box size="0.022 0.01 0.07" />
        </geometry>
        <material name="shell" />
      </visual>
      <collision>
        <origin xyz="0 0 0.035" rpy="0 0 0" />
        <geometry>
          <box size="0.022 0.01 0.07" />
        </geometry>
      </collision>
    </link>
    <link name="${side}_tool" />
    <joint name="${side}_shoulder_pan" type="revolute">
      <parent link="${side}_base" />
      <child link="${side}_shoulder" />
      <origin xyz="0 0 0.1" />
      <axis xyz="0 0 1" />
      <limit lower="-3.1" upper="3.1" velocity="2.6" effort="150" />
      <dynamics damping="3" friction="1.5" />
    </joint>
    <joint name="${side}_shoulder_lift" type="revolute">
      <parent link="${side}_shoulder" />
      <child link="${side}_upper_arm" />
      <origin xyz="0 0.085 0.1" />
      <axis xyz="0 1 0" />
      <limit lower="-2.3" upper="2.3" velocity="2.6" effort="150" />
      <dynamics damping="3" friction="1.5" />
    </joint>
    <joint name="${side}_elbow" type="revolute">
      <parent link="${side}_upper_arm" />
      <child link="${side}_forearm" />
      <origin xyz="0 0 0.42" />
      <axis xyz="0 1 0" />
      <limit lower="-2.8" upper="2.8" velocity="3.1" effort="90" />
      <dynamics damping="1.8" friction="0.9" />
    </joint>
    <joint name="${side}_forearm_roll" type="revolute">
      <parent link="${side}_forearm" />
      <child link="${side}_wrist_1" />
      <origin xyz="0 -0.085 0.26" />
      <axis xyz="0 0 1" />
      <limit lower="-3.1" upper="3.1" velocity="3.5" effort="28" />
      <dynamics damping="0.56" friction="0.28" />
    </joint>
    <joint name="${side}_wrist_pitch" type="revolute">
      <parent link="${side}_wrist_1" />
      <child link="${side}_wrist_2" />
      <origin xyz="0 0.05 0.12" />
      <axis xyz="0 1 0" />
      <limit lower="-2.9" upper="2.9" velocity="3.5" effort="28" />
      <dynamics damping="0.56" friction="0.28" />
    </joint>
    <joint name="${side}_wrist_roll" type="revolute">
      <parent link="${side}_wrist_2" />
      <child link="${side}_flange" />
      <origin xyz="0 0.058 0.07" />
      <axis xyz="0 0 1" />
      <limit lower="-3.1" upper="3.1" velocity="4" effort="20" />
      <dynamics damping="0.4" friction="0.2" />
    </joint>
    <joint name="${side}_palm_mount" type="fixed">
      <parent link="${side}_flange" />
      <child link="${side}_palm" />
      <origin xyz="0 0 0.025" />
    </joint>
    <joint name="${side}_tool_point" type="fixed">
      <parent link="${side}_palm" />
      <child link="${side}_tool" />
      <origin xyz="0 0 0.12" />
    </joint>
    <joint name="${side}_grip" type="prismatic">
      <parent link="${side}_palm" />
      <child link="${side}_left_finger" />
      <origin xyz="0 0.045 0.07" />
      <axis xyz="0 -1 0" />
      <limit lower="0" upper="0.04" velocity="0.1" effort="60" />
    </joint>
    <joint name="${side}_grip_mirror" type="prismatic">
      <parent link="${side}_palm" />
      <child link="${side}_right_finger" />
      <origin xyz="0 -0.045 0.07" />
      <axis xyz="0 1 0" />
      <limit lower="0" upper="0.04" velocity="0.1" effort="60" />
      <mimic joint="${side}_grip" />
    </joint>
    <joint name="${side}_mount" type="fixed">
      <child link="${side}_base" />
      <origin xyz="0 ${y} 0" />
      <parent link="bench" />
    </joint>
  </xacro:macro>
  <xacro:arm side="left" y="0.4" />
  <xacro:arm side="right" y="-0.4" />
</robot>
