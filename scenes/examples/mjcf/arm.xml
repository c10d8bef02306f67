<!-- A six-axis arm with a parallel gripper, on position servos. -->
<mujoco model="arm">
  <compiler angle="radian" autolimits="true"/>
  <option integrator="implicitfast" cone="elliptic" impratio="10"/>

  <default>
    <default class="arm">
      <joint axis="0 1 0" range="-3 3" armature="0.1" damping="1"/>
      <geom type="capsule" rgba="0.85 0.86 0.88 1"/>
      <general biastype="affine" gainprm="2000" biasprm="0 -2000 -200" forcerange="-150 150"/>
      <default class="wrist">
        <general gainprm="500" biasprm="0 -500 -50" forcerange="-28 28"/>
      </default>
      <default class="finger">
        <joint type="slide" range="0 0.04" damping="5"/>
        <geom type="box" size="0.01 0.005 0.03" friction="1.5" priority="1" solref="0.004 1" rgba="0.2 0.2 0.22 1"/>
      </default>
    </default>
  </default>

  <worldbody>
    <body name="base" childclass="arm">
      <geom type="cylinder" size="0.08 0.04" pos="0 0 0.04"/>
      <body name="turret" pos="0 0 0.2">
        <joint name="pan" axis="0 0 1"/>
        <geom size="0.055" fromto="0 0 -0.05 0 0 0"/>
        <body name="upper_arm">
          <joint name="shoulder" range="-1.7 1.7"/>
          <geom size="0.045" fromto="0 0 0 0 0 0.4"/>
          <body name="forearm" pos="0 0 0.4">
            <joint name="elbow" range="-2.6 2.6"/>
            <geom size="0.035" fromto="0 0 0 0 0 0.22"/>
            <body name="roll_link" pos="0 0 0.26">
              <joint name="roll" axis="0 0 1"/>
              <geom size="0.03" fromto="0 0 0 0 0 0.12"/>
              <body name="pitch_link" pos="0 0 0.12">
                <joint name="pitch" range="-2 2"/>
                <geom size="0.028" fromto="0 0 0 0 0 0.06"/>
                <body name="palm" pos="0 0 0.1">
                  <joint name="twist" axis="0 0 1"/>
                  <geom type="box" size="0.02 0.05 0.015" rgba="0.9 0.5 0.15 1"/>
                  <site name="tool" pos="0 0 0.06" size="0.004"/>
                  <body name="left_finger" pos="0 0.005 0.045" childclass="finger">
                    <joint name="grip" axis="0 1 0"/>
                    <geom/>
                  </body>
                  <body name="right_finger" pos="0 -0.005 0.045" childclass="finger">
                    <joint name="right_grip" axis="0 -1 0"/>
                    <geom/>
                  </body>
                </body>
              </body>
            </body>
          </body>
        </body>
      </body>
    </body>
  </worldbody>

  <equality>
    <joint joint1="right_grip" joint2="grip" solref="0.005 1" solimp="0.95 0.99 0.001"/>
  </equality>
  <tendon>
    <fixed name="jaws">
      <joint joint="grip" coef="0.5"/>
      <joint joint="right_grip" coef="0.5"/>
    </fixed>
  </tendon>

  <actuator>
    <general name="pan" joint="pan" class="arm"/>
    <general name="shoulder" joint="shoulder" class="arm"/>
    <general name="elbow" joint="elbow" class="arm"/>
    <general name="roll" joint="roll" class="wrist"/>
    <general name="pitch" joint="pitch" class="wrist"/>
    <general name="twist" joint="twist" class="wrist"/>
    <general name="jaws" tendon="jaws" biastype="affine" gainprm="400" biasprm="0 -400 -20" forcerange="-30 30"/>
  </actuator>

  <keyframe>
    <key name="home" qpos="0 0 1.5 0 1.6416 0 0.04 0.04" ctrl="0 0 1.5 0 1.6416 0 0.04"/>
  </keyframe>
</mujoco>
