<?xml version="1.0"?>
<robot name="welding_wren" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="wren.srdf"/>
  <group name="arm_and_turntable">
    <group name="arm"/>
    <joint name="turntable"/>
  </group>
  <disable_collisions link1="torch" link2="left_finger" reason="Held"/>
  <disable_collisions link1="torch" link2="right_finger" reason="Held"/>
  <disable_collisions link1="pedestal" link2="platter" reason="Adjacent"/>
</robot>
