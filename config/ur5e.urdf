<?xml version="1.0"?>
<!--
  A UR5e's kinematics, from the published Denavit-Hartenberg figures: d1 0.1625, a2 -0.425,
  a3 -0.3922, d4 0.1333, d5 0.0997 and d6 0.0996 m. The link base is the controller's base frame.
  These are nominal: your robot's own calibration differs by up to millimetres.
-->
<robot name="ur5e">
  <link name="base"/>
  <link name="shoulder"/>
  <link name="upper_arm"/>
  <link name="forearm"/>
  <link name="wrist_1"/>
  <link name="wrist_2"/>
  <link name="wrist_3"/>
  <link name="tool0"/>

  <joint name="shoulder_pan_joint" type="revolute">
    <parent link="base"/> <child link="shoulder"/>
    <origin xyz="0 0 0" rpy="0 0 0"/> <axis xyz="0 0 1"/>
    <limit lower="-6.2831" upper="6.2831" velocity="3.1415" effort="150"/>
  </joint>

  <joint name="shoulder_lift_joint" type="revolute">
    <parent link="shoulder"/> <child link="upper_arm"/>
    <origin xyz="0 0 0.1625" rpy="1.5707963267948966 0 0"/> <axis xyz="0 0 1"/>
    <limit lower="-6.2831" upper="6.2831" velocity="3.1415" effort="150"/>
  </joint>

  <joint name="elbow_joint" type="revolute">
    <parent link="upper_arm"/> <child link="forearm"/>
    <origin xyz="-0.425 0 0" rpy="0 0 0"/> <axis xyz="0 0 1"/>
    <limit lower="-3.1415" upper="3.1415" velocity="3.1415" effort="150"/>
  </joint>

  <joint name="wrist_1_joint" type="revolute">
    <parent link="forearm"/> <child link="wrist_1"/>
    <origin xyz="-0.3922 0 0" rpy="0 0 0"/> <axis xyz="0 0 1"/>
    <limit lower="-6.2831" upper="6.2831" velocity="3.1415" effort="28"/>
  </joint>

  <joint name="wrist_2_joint" type="revolute">
    <parent link="wrist_1"/> <child link="wrist_2"/>
    <origin xyz="0 0 0.1333" rpy="1.5707963267948966 0 0"/> <axis xyz="0 0 1"/>
    <limit lower="-6.2831" upper="6.2831" velocity="3.1415" effort="28"/>
  </joint>

  <joint name="wrist_3_joint" type="revolute">
    <parent link="wrist_2"/> <child link="wrist_3"/>
    <origin xyz="0 0 0.0997" rpy="-1.5707963267948966 0 0"/> <axis xyz="0 0 1"/>
    <limit lower="-6.2831" upper="6.2831" velocity="3.1415" effort="28"/>
  </joint>

  <joint name="flange" type="fixed">
    <parent link="wrist_3"/> <child link="tool0"/>
    <origin xyz="0 0 0.0996"/>
  </joint>
</robot>
