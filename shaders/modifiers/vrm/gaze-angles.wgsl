// What both kinds of VRM gaze share. Their Settings have `head`, and in the head's space `origin` and `facing`.

// The directions of the face at rest, in some joint's space.
struct Facing {
  left: vec3f,
  up: vec3f,
}

// A gaze of `input` radians or more gives `output`: an eye's angle in radians, or an expression's weight.
struct GazeRange {
  input: f32,
  output: f32,
}

// To a point in model space: yaw, which is toward the left, and pitch, which is downward.
fn gazeAngles(point: vec3f) -> vec2f {
  let line = untransformPoint(modelMatrix(settings.head), point) - settings.origin;
  let facing = settings.facing;
  let level = vec2f(dot(line, facing.left), dot(line, cross(facing.left, facing.up)));
  return vec2f(angleOf(level.x, level.y), angleOf(-dot(line, facing.up), length(level)));
}

// 0 for a negative angle.
fn mapGaze(angle: f32, range: GazeRange) -> f32 {
  return saturate(angle / max(range.input, 1e-6)) * range.output;
}
