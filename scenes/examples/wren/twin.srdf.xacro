<?xml version="1.0"?>
<robot name="twin_wren" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:macro name="arm" params="side">
    <group name="${side}_arm">
      <chain base_link="${side}_base" tip_link="${side}_tool"/>
    </group>
    <disable_collisions link1="${side}_base" link2="${side}_shoulder"/>
    <disable_collisions link1="${side}_shoulder" link2="${side}_upper_arm"/>
    <disable_collisions link1="${side}_upper_arm" link2="${side}_forearm"/>
    <disable_collisions link1="${side}_forearm" link2="${side}_wrist_1"/>
    <disable_collisions link1="${side}_wrist_1" link2="${side}_wrist_2"/>
    <disable_collisions link1="${side}_wrist_2" link2="${side}_flange"/>
    <disable_collisions link1="${side}_palm" link2="${side}_left_finger"/>
    <disable_collisions link1="${side}_palm" link2="${side}_right_finger"/>
    <disable_collisions link1="${side}_left_finger" link2="${side}_right_finger"/>
  </xacro:macro>

  <xacro:arm side="left"/>
  <xacro:arm side="right"/>
  <group name="both_arms">
    <group name="left_arm"/>
    <group name="right_arm"/>
  </group>
</robot>
