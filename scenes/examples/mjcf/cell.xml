<!-- The whole simulation. The arm comes first, so that its keyframe sets its joints. -->
<mujoco model="cell">
  <include file="arm.xml"/>
  <include file="table.xml"/>
</mujoco>
