// VRM's node constraints, in the order of the list. Each rotates its joint from rest, whatever the clips gave it.

struct Constraint {
  joint: Joint,
  source: Joint,
  kind: u32,
  weight: f32,
  // In the joint's space.
  axis: vec3f,
}

const ROLL = 1u;
const AIM = 2u;

fn modify() {
  for (var index = 0u; index < constraintCount(); index++) {
    let constraint = loadConstraint(index);
    let rest = restLocalRotation(constraint.joint);
    let offset = quatPower(constrainedOffset(constraint, rest), constraint.weight);
    setLocalRotation(constraint.joint, quatNormalize(quatMultiply(rest, offset)));
  }
}

// The rotation from rest at full weight, in the joint's space at rest.
fn constrainedOffset(constraint: Constraint, rest: vec4f) -> vec4f {
  if (constraint.kind == AIM) {
    let parent = parentMatrix(constraint.joint);
    let line = modelPosition(constraint.source) - transformPoint(parent, localTranslation(constraint.joint));
    return quatBetween(constraint.axis, quatRotate(quatInverse(rest), untransformVector(parent, line)));
  }
  let source = localRotation(constraint.source);
  let fromRest = quatInverse(restLocalRotation(constraint.source));
  if (constraint.kind == ROLL) {
    let inParent = quatMultiply(source, fromRest);
    return quatTwist(vec4f(quatRotate(quatInverse(rest), inParent.xyz), inParent.w), constraint.axis);
  }
  return quatMultiply(fromRest, source);
}
