<?xml version="1.0"?>
<robot name="mobile_wren" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="wren.srdf"/>
  <virtual_joint name="drive" type="planar" parent_frame="floor" child_link="cart"/>
  <group name="cart_and_arm">
    <joint name="drive"/>
    <group name="arm"/>
  </group>
</robot>
