
<?xml version = '1.0' encoding='utf-8'?>
<!DOCTYPE robot [<!ENTITY quarter "1.5707963267948966">]>
<!-- Spelt as files in the field are. <joint name="remark" type="revolute"/> -->
<robot name = "quirks" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <joint name="wrist" type="continuous">
    <child link="hand"/> <parent link="slide"/>
    <origin rpy="0 &quarter; -0"/>
  </joint>
  <joint name="to_finger" type="prismatic">
    <parent link="hand"/> <child link="finger"/> <mimic joint="reach"/> <axis xyz="none"/>
  </joint>
  <joint name = "turn" type = "revolute">
    <parent link = "foot"/> <child link = "column"/>
    <axis xyz = " 0	0
                  -2 "/>
    <limit lower="-2.5e0" upper="+2.5" velocity="0" effort="0"/>
  </joint>
  <joint name="reach" type="prismatic">
    <parent link="column"/> <child link="slide"/> <origin xyz=".1 0 .649"/>
    <axis xyz="0 1 0"/> <limit upper="0.4" velocity=".2" acceleration="3."/>
  </joint>
  <joint name="plate" type="fixed">
    <parent link="hand"/> <child link="tool0"/> <origin xyz="0.05 0 0"/> <axis xyz="0 0 0"/>
  </joint>
  <joint name="to_base" type="fixed">
    <parent link="foot"/> <child link="base"/> <origin xyz="0.2 0 0" rpy="0 0 &quarter;"/>
  </joint>
  <link name="foot"><visual><origin xyz="9 9 9"/><geometry><mesh filename="$(find x)/a.stl"/></geometry></visual></link>
  <link name="base"/> <link name="column"/> <link name="slide"/> <link name="hand"/>
  <link name="finger"/> <link name="tool0"/>
  <transmission name="drive"><joint name="turn"><origin xyz="7 7 7"/></joint></transmission>
  <gazebo><joint name="loop" type="ball"><parent>hand</parent></joint><sensor:camera name="eye"/></gazebo>
</robot>
