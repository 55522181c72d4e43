// In: a target. Out: the eyes' rotations, by VRM's ranges. Yaw is toward the left, and pitch downward.

// The directions of the face at rest, in some joint's space.
struct Facing {
  left: vec3f,
  up: vec3f,
}

// A gaze of `input` radians or more rotates an eye by `output` radians.
struct GazeRange {
  input: f32,
  output: f32,
}

struct Settings {
  head: Joint,
  // Both in the head's space.
  origin: vec3f,
  facing: Facing,
  up: GazeRange,
  down: GazeRange,
}

struct Eye {
  joint: Joint,
  // In its parent's space.
  facing: Facing,
  left: GazeRange,
  right: GazeRange,
}

fn modify() {
  let goal = readTarget(0);
  if (!goal.isSet) {
    return;
  }
  let line = untransformPoint(modelMatrix(settings.head), goal.position) - settings.origin;
  let facing = settings.facing;
  let level = vec2f(dot(line, facing.left), dot(line, cross(facing.left, facing.up)));
  let yaw = angleOf(level.x, level.y);
  let pitch = eyeAngle(angleOf(-dot(line, facing.up), length(level)), settings.down, settings.up);
  for (var index = 0u; index < eyeCount(); index++) {
    let eye = loadEye(index);
    let sideways = quatFromAxisAngle(eye.facing.up, eyeAngle(yaw, eye.left, eye.right));
    let gaze = quatMultiply(sideways, quatFromAxisAngle(eye.facing.left, pitch));
    setLocalRotation(eye.joint, quatNormalize(quatMultiply(gaze, restLocalRotation(eye.joint))));
  }
}

fn eyeAngle(gaze: f32, positive: GazeRange, negative: GazeRange) -> f32 {
  let input = select(negative.input, positive.input, gaze > 0);
  return clamp(gaze / max(input, 1e-6), -1, 1) * select(negative.output, positive.output, gaze > 0);
}
