<?xml version="1.0" encoding="ISO-8859-15"?>
<robot name="r">
  <link name="a"/><link name="b"/><link name="c"/><link name="d"/><link name="e"/>
  <joint name="drive" type="planar"><parent link="a"/><child link="b"/><axis xyz="0 0 1"/><limit lower="-1" upper="1" velocity="1"/></joint>
  <joint name="fly" type="floating"><parent link="b"/><child link="c"/><origin quat_xyzw="0 0 0 1"/></joint>
  <joint name="j" type="continuous"><parent link="c"/><child link="d"/><dynamics damping=".5" friction="+1"/></joint>
  <joint name="k" type="continuous"><parent link="c"/><child link="e"/><mimic joint="j" multiplier="2" offset="1"/></joint>
  <transmission name="t"><type>simple</type><joint name="j"/><actuator name="m"><mechanicalReduction>2</mechanicalReduction></actuator></transmission>
  <gazebo reference="d"><sensor name="s" type="camera"/></gazebo>
</robot>
