<?xml version="1.0"?>
<!-- An invented arm with an offset elbow, turned joint frames and one endless joint. -->
<robot name="seven_joints">
  <link name="base_link"/>
  <link name="l1"/>
  <link name="l2"/>
  <link name="l3"/>
  <link name="l4"/>
  <link name="l5"/>
  <link name="l6"/>
  <link name="l7"/>
  <link name="tool0"/>

  <joint name="a1" type="revolute">
    <parent link="base_link"/>
    <child link="l1"/>
    <origin xyz="0 0 0.3" rpy="0 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.9" upper="2.9" velocity="1.7" effort="100"/>
  </joint>

  <joint name="a2" type="revolute">
    <parent link="l1"/>
    <child link="l2"/>
    <origin xyz="0 0 0" rpy="-1.5707963267948966 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.0" upper="2.0" velocity="1.7" effort="100"/>
  </joint>

  <joint name="a3" type="revolute">
    <parent link="l2"/>
    <child link="l3"/>
    <origin xyz="0 -0.4 0" rpy="1.5707963267948966 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.9" upper="2.9" velocity="1.7" effort="100"/>
  </joint>

  <joint name="a4" type="revolute">
    <parent link="l3"/>
    <child link="l4"/>
    <origin xyz="0.05 0 0" rpy="1.5707963267948966 0 0"/>
    <axis xyz="0 0 -1"/>
    <limit lower="-0.4" upper="2.6" velocity="2.0" effort="100"/>
  </joint>

  <joint name="a5" type="revolute">
    <parent link="l4"/>
    <child link="l5"/>
    <origin xyz="-0.05 0.38 0" rpy="-1.5707963267948966 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.9" upper="2.9" velocity="2.4" effort="40"/>
  </joint>

  <joint name="a6" type="revolute">
    <parent link="l5"/>
    <child link="l6"/>
    <origin xyz="0 0 0" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.1" upper="2.1" velocity="0.8" effort="40"/>
  </joint>

  <joint name="a7" type="continuous">
    <parent link="l6"/>
    <child link="l7"/>
    <origin xyz="0.02 0 0.09" rpy="0 0 0"/>
    <axis xyz="0 0 1"/>
  </joint>

  <joint name="plate" type="fixed">
    <parent link="l7"/>
    <child link="tool0"/>
    <origin xyz="0 0 0.04" rpy="0 0 0.6"/>
  </joint>
</robot>
