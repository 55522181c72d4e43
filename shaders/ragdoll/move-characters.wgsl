// In: the pose rows. Out: the transforms of the falling characters, over those that the CPU has uploaded.
// The layout is TRANSFORM in src/blend-list/layout.ts.
struct CpuTransform {
  position: vec3f,
  scale: f32,
  rotation: vec4f,
  remainder: vec3f,
  stamp: u32,
}

@group(0) @binding(0) var<storage, read_write> transforms: array<CpuTransform>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginPoseRow(invocation.x)) {
    return;
  }
  let hasReport = poseWord(POSE_REPORT + REPORT_STATUS) != STATUS_NONE;
  if (beginRow(rowOfPosedCharacter(characterPage)) && hasReport && poseWord(POSE_MOVES_CHARACTER) != 0) {
    let position = poseVector(POSE_REPORT + REPORT_POSITION).xyz;
    let remainder = poseVector(POSE_REPORT + REPORT_REMAINDER).xyz;
    transforms[row] = CpuTransform(position, transforms[row].scale, poseVector(POSE_ROTATION), remainder, frame.now);
  }
}
