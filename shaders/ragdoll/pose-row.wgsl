// The pose of each character that is a ragdoll, awake or not. src/ragdoll/layout.ts has the constants.
//
//   POSE_CHARACTER        The character's slot plus 1. 0 for a free row.
//   POSE_MOVES_CHARACTER  1 while the report says where the character is, and the CPU does not know.
//   POSE_SHOWN_BODIES     A bit for each body whose joints the row poses.
//   POSE_FADING_BODIES    Those of them that fade to the animation, from POSE_FADE_STAMP on, over POSE_FADE_SECONDS.
//   POSE_ROTATION         The character's rotation while it falls.
//   POSE_ANCHOR           World xyz, from which the positions of ENTRY_SPACE_WORLD count.
//   POSE_LIFT             Model xyz. It moves the whole body in the middle of a fade. See get-up/detours.ts.
//   POSE_REPORT           A RagdollReport.
//   POSE_ENTRIES          A PoseEntry for each driven joint.
@group(0) @binding(0) var<storage, read_write> ragdollPoses: array<vec4u>;

// Where a falling character is.
struct RagdollReport {
  // World space, as in WorldTransform.
  position: vec3f,
  // STATUS_NONE until the ragdoll has taken part in an update.
  status: u32,
  remainder: vec3f,
  // Of the RagdollControl.
  serial: u32,
  // Of its centre of mass.
  velocity: vec3f,
}

struct PoseEntry {
  // Of the joint's rest-to-pose matrix, or with ENTRY_SPACE_PARENT, of that matrix against its parent's.
  // With ENTRY_SPACE_OFFSET it is in the parent's space too, and is added to the joint's animated rotation.
  rotation: vec4f,
  // Only with ENTRY_SPACE_MODEL and ENTRY_SPACE_WORLD. With ENTRY_SPACE_PARENT it is zero, or the joint's detour in a fade:
  // a model-space axis, times the tangent of half the angle.
  position: vec3f,
  space: u32,
}

// In vec4s.
var<private> poseStart: u32;

// Call first. False if the row is free.
fn beginPoseRow(poseRow: u32) -> bool {
  poseStart = poseRow * (POSE_ENTRIES + drivenJoints.count * ENTRY_WORDS) / 4;
  if (poseStart + POSE_ENTRIES / 4 > arrayLength(&ragdollPoses)) {
    return false;
  }
  return poseWord(POSE_CHARACTER) != 0;
}

fn poseWord(word: u32) -> u32 {
  return ragdollPoses[poseStart + word / 4][word % 4];
}

fn poseVector(word: u32) -> vec4f {
  return bitcast<vec4f>(ragdollPoses[poseStart + word / 4]);
}

fn storePoseVector(word: u32, xyz: vec3f, w: u32) {
  ragdollPoses[poseStart + word / 4] = vec4u(bitcast<vec3u>(xyz), w);
}

// The character's row in a character page. It wraps around to a huge number for a character of an earlier page.
fn rowOfPosedCharacter(page: Page) -> u32 {
  return poseWord(POSE_CHARACTER) - 1 - page.first;
}

// From 0 to 1: how much of a body's joints the row poses.
fn shownWeight(body: u32) -> f32 {
  let progress = saturate(secondsSince(poseWord(POSE_FADE_STAMP)) / max(bitcast<f32>(poseWord(POSE_FADE_SECONDS)), 1e-6));
  let faded = f32((poseWord(POSE_FADING_BODIES) >> body) & 1) * smoothstep(0, 1, progress);
  return f32((poseWord(POSE_SHOWN_BODIES) >> body) & 1) - faded;
}

fn loadEntry(driven: u32) -> PoseEntry {
  let at = POSE_ENTRIES + driven * ENTRY_WORDS;
  return PoseEntry(poseVector(at + ENTRY_ROTATION), poseVector(at + ENTRY_POSITION).xyz, poseWord(at + ENTRY_SPACE));
}

fn storeEntry(driven: u32, entry: PoseEntry) {
  let at = POSE_ENTRIES + driven * ENTRY_WORDS;
  ragdollPoses[poseStart + (at + ENTRY_ROTATION) / 4] = bitcast<vec4u>(entry.rotation);
  storePoseVector(at + ENTRY_POSITION, entry.position, entry.space);
}

fn storeReport(report: RagdollReport) {
  storePoseVector(POSE_REPORT + REPORT_POSITION, report.position, report.status);
  storePoseVector(POSE_REPORT + REPORT_REMAINDER, report.remainder, report.serial);
  storePoseVector(POSE_REPORT + REPORT_VELOCITY, report.velocity, 0);
}
