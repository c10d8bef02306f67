joint_limits:
  shoulder_pan: &shared
    has_velocity_limits: true
    max_velocity: 1.5
    has_acceleration_limits: true
    max_acceleration: 4
  shoulder_lift:
    <<: *shared
    min_position: !degrees -45
    max_position: 1
