<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:arg name="n" default="1"/>
  <xacro:property name="y" value="${xacro.load_yaml('values.yaml')}"/>
  <xacro:property name="block"><b/></xacro:property>
  <xacro:macro name="m" params="i j:=^|2 **rest">
    <xacro:if value="${i > 0 and 'turn' in y}"><xacro:m i="${i - 1}"><r/></xacro:m></xacro:if>
    <xacro:insert_block name="rest"/>
    <xacro:element xacro:name="e${j}"><xacro:attribute name="k" value="${'%.2f' % radians(y['turn']) + str(y.size[1:])}"/></xacro:element>
  </xacro:macro>
  <xacro:m i="$(arg given)"><r>$(find p) $(optenv A b) ${[x * 2 for x in range(3)]}</r></xacro:m>
</robot>
