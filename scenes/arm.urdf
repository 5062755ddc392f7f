<?xml version="1.0"?>
<!-- An arm with a gripper, whose second finger mimics the first. -->
<robot name="arm">
  <material name="paint"><color rgba="0.95 0.5 0.1 1"/></material>
  <material name="steel"><color rgba="0.35 0.37 0.4 1"/></material>
  <link name="base">
    <visual><origin xyz="0 0 0.05"/><geometry><cylinder radius="0.15" length="0.1"/></geometry><material name="steel"/></visual>
  </link>
  <link name="upper">
    <visual><origin xyz="0 0 0.2"/><geometry><capsule radius="0.06" length="0.4"/></geometry><material name="paint"/></visual>
  </link>
  <link name="lower">
    <visual><geometry><sphere radius="0.07"/></geometry><material name="steel"/></visual>
    <visual><origin xyz="0 0 0.15"/><geometry><box size="0.06 0.1 0.3"/></geometry><material name="paint"/></visual>
  </link>
  <link name="left"><visual><geometry><box size="0.04 0.015 0.12"/></geometry><material name="steel"/></visual></link>
  <link name="right"><visual><geometry><box size="0.04 0.015 0.12"/></geometry><material name="steel"/></visual></link>
  <joint name="shoulder" type="continuous">
    <parent link="base"/><child link="upper"/><origin xyz="0 0 0.1"/><axis xyz="0 1 0"/>
  </joint>
  <joint name="elbow" type="revolute">
    <parent link="upper"/><child link="lower"/><origin xyz="0 0 0.4"/><axis xyz="0 1 0"/><limit lower="-2.5" upper="2.5"/>
  </joint>
  <joint name="grip" type="prismatic">
    <parent link="lower"/><child link="left"/><origin xyz="0 0.01 0.36"/><axis xyz="0 1 0"/>
  </joint>
  <joint name="grip_right" type="prismatic">
    <parent link="lower"/><child link="right"/><origin xyz="0 -0.01 0.36"/><axis xyz="0 1 0"/>
    <mimic joint="grip" multiplier="-1"/>
  </joint>
</robot>
