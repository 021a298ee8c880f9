<?xml version="1.0"?>
<!-- An invented arm: two turning joints on an upright slide. -->
<robot name="three_joints">
  <link name="base_link"/>
  <link name="carriage"/>
  <link name="inner"/>
  <link name="outer"/>
  <link name="tool0"/>

  <joint name="lift" type="prismatic">
    <parent link="base_link"/>
    <child link="carriage"/>
    <origin xyz="0.1 0 0.2" rpy="0 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="0" upper="0.5" velocity="0.15" effort="400"/>
  </joint>

  <joint name="swing" type="revolute">
    <parent link="carriage"/>
    <child link="inner"/>
    <origin xyz="0.05 0 0" rpy="0 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-1.8" upper="1.8" velocity="0.7" effort="60"/>
  </joint>

  <joint name="fold" type="revolute">
    <parent link="inner"/>
    <child link="outer"/>
    <origin xyz="0.38 0 -0.03" rpy="3.141592653589793 0 0"/>
    <axis xyz="0 0 -1"/>
    <limit lower="-2.4" upper="2.4" velocity="1.2" effort="40"/>
  </joint>

  <joint name="tip" type="fixed">
    <parent link="outer"/>
    <child link="tool0"/>
    <origin xyz="0.32 0 0.05" rpy="0 0 0"/>
  </joint>
</robot>
