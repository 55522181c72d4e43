// In: the palette of some leaders, of another skeleton. Out: the same pose on this one.
// It carries out a RetargetPlan: see src/retarget/plan.ts for the steps and the fields.

// How many leaders there are, then their ids in rising order. Their records are in the same order.
@group(0) @binding(0) var<storage, read> leaderIds: array<u32>;
@group(0) @binding(1) var<storage, read> leaderPalette: array<vec4f>;

// A joint of the leader: where its entry is in a record, and the point that the entry takes to the joint.
struct LeaderJoint { entry: u32, bound: vec3f }

// The model-space rotation `settings.pre` * the entry's * `post`.
struct LeaderRotation { entry: u32, post: vec4f }

struct PositionMapping { anchors: array<LeaderJoint, 2>, leaderOrigin: vec3f, origin: vec3f }

// Along `up`: the ground, and an ankle and a toe that are flat on it.
struct Ground { up: vec3f, level: f32, ankle: f32, toe: f32 }

// See Sole in src/retarget/rig.ts. Its points are `count` of the list from `first`: none if the foot has no mesh.
struct Sole { first: u32, count: u32, up: vec3f, depth: f32 }

// See Hull there. Its points are in the same list. `knee` is 1 or 2 for the left or the right knee, and 0 for a foot.
struct Hull { joint: Joint, first: u32, count: u32, knee: u32 }

struct SolePoint { offset: vec3f }

struct Settings {
  recordStride: u32,
  pre: vec4f,
  scale: f32,
  root: Joint,
  rootMapping: PositionMapping,
  body: Joint,
  bodyMapping: PositionMapping,
  anchors: array<Joint, 2>,
  hasLegs: bool,
  // Left hip and knee, then right.
  leaderThighs: array<LeaderJoint, 4>,
  knees: array<Joint, 2>,
  // Left ankle and toe, then right.
  leaderFeet: array<LeaderJoint, 4>,
  feet: array<Joint, 4>,
  leaderGround: Ground,
  ground: Ground,
  leaderLegLength: f32,
  legLength: f32,
  // Left, then right. The leader's are on its ankles; ours are too if `isStiff`, or else on the toes.
  leaderSoles: array<Sole, 2>,
  soles: array<Sole, 2>,
  isStiff: bool,
  // See TargetLegs in src/retarget/rig.ts.
  heels: array<Sole, 2>,
  hasMesh: bool,
  floor: f32,
  // For any clearance, and for the first `leaderFootHeight` below a flat stance.
  clearanceScales: vec2f,
  leaderFootHeight: f32,
  lyingLift: f32,
}

struct Inputs { leader: u32 }

struct Step {
  joint: Joint,
  isBone: bool,
  first: LeaderRotation,
  second: LeaderRotation,
  secondWeight: f32,
  // Zero for a bone that is not aimed.
  aimAxis: vec3f,
  aimStart: LeaderJoint,
  aimEnd: LeaderJoint,
  constraintParent: Joint,
  constraintOffset: vec3f,
  constraintRotation: vec4f,
  // 1 or 2 for the joint of the left or the right sole, or heel.
  sole: u32,
  heel: u32,
}

var<private> leaderRecord: u32;

fn findLeader() -> bool {
  var low = 0u;
  var high = leaderIds[0];
  while (low < high) {
    let middle = (low + high) / 2;
    if (leaderIds[middle + 1] < inputs.leader) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  leaderRecord = poseOfSlot(low, settings.recordStride);
  return low < leaderIds[0] && leaderIds[low + 1] == inputs.leader;
}

fn leaderEntry(entry: u32) -> Affine {
  let at = leaderRecord + entry;
  return Affine(leaderPalette[at], leaderPalette[at + 1], leaderPalette[at + 2]);
}

fn leaderPosition(joint: LeaderJoint) -> vec3f {
  return transformPoint(leaderEntry(joint.entry), joint.bound);
}

fn leaderRotation(source: LeaderRotation) -> vec4f {
  return quatMultiply(quatMultiply(settings.pre, rotationOf(leaderEntry(source.entry))), source.post);
}

fn leaderAnchor(mapping: PositionMapping) -> vec3f {
  return (leaderPosition(mapping.anchors[0]) + leaderPosition(mapping.anchors[1])) / 2;
}

fn mappedPoint(mapping: PositionMapping) -> vec3f {
  return mapping.origin + settings.scale * quatRotate(settings.pre, leaderAnchor(mapping) - mapping.leaderOrigin);
}

fn boneRotation(step: Step) -> vec4f {
  let rotation = quatSlerp(leaderRotation(step.first), leaderRotation(step.second), step.secondWeight);
  let direction = quatRotate(settings.pre, leaderPosition(step.aimEnd) - leaderPosition(step.aimStart));
  return quatMultiply(quatBetween(quatRotate(rotation, step.aimAxis), direction), rotation);
}

// Returns the rotation that the joint would have as a child of its constraint parent.
fn applyParentConstraint(step: Step, parent: Affine) -> vec4f {
  let constraintParent = modelMatrix(step.constraintParent);
  let rotation = rotationOf(constraintParent);
  setLocalTranslation(step.joint, untransformPoint(parent, positionOf(constraintParent) + quatRotate(rotation, step.constraintOffset)));
  return quatMultiply(rotation, step.constraintRotation);
}

// After the constraint parent has moved, or has been levelled.
fn followConstraintParent(step: Step) {
  let parent = parentMatrix(step.joint);
  let rotation = applyParentConstraint(step, parent);
  if (!step.isBone) {
    setModelRotation(step.joint, parent, rotation);
  }
}

// Moves the body and all that is constrained to it, in model space.
fn shiftBody(shift: vec3f) {
  setLocalTranslation(settings.body, localTranslation(settings.body) + untransformVector(parentMatrix(settings.body), shift));
  for (var index = 0u; index < stepCount(); index++) {
    let step = loadStep(index);
    if (step.constraintParent != NO_JOINT) {
      followConstraintParent(step);
    }
  }
}

fn modify() {
  if (!findLeader()) {
    return;
  }
  for (var index = 0u; index < stepCount(); index++) {
    let step = loadStep(index);
    let parent = parentMatrix(step.joint);
    var rotation = NO_ROTATION;
    if (step.constraintParent != NO_JOINT) {
      rotation = applyParentConstraint(step, parent);
    } else if (step.joint == settings.root) {
      setLocalTranslation(step.joint, untransformPoint(parent, mappedPoint(settings.rootMapping)));
    }
    if (step.isBone) {
      rotation = boneRotation(step);
    }
    setModelRotation(step.joint, parent, rotation);
  }

  var shift = mappedPoint(settings.bodyMapping) - (modelPosition(settings.anchors[0]) + modelPosition(settings.anchors[1])) / 2;
  if (!settings.hasLegs) {
    shiftBody(shift);
    return;
  }
  let leader = leaderFooting();
  shiftBody(shift + settings.ground.up * liftOntoGround(leader, shift));
  let allowed = allowedDepth(leader.uprightness);
  for (var index = 0u; index < stepCount(); index++) {
    let step = loadStep(index);
    if (step.heel != 0) {
      levelHeel(leader, step.joint, step.heel - 1, allowed);
    }
    if (step.constraintParent != NO_JOINT) {
      followConstraintParent(step);
    }
    // A toe keeps its own rotation when its foot is levelled.
    if (step.isBone && (step.joint == settings.feet[1] || step.joint == settings.feet[3])) {
      setModelRotation(step.joint, parentMatrix(step.joint), boneRotation(step));
    }
    if (step.sole != 0) {
      levelSole(leader, step.joint, step.sole - 1);
    }
  }
  let lift = liftOutOfGround(allowed, leader.uprightness);
  if (lift > 0) {
    shiftBody(settings.ground.up * lift);
  }
}
