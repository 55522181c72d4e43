// In: a target. Out: the rotations of a head and of the neck and spine joints that share its rotation.
// Everything is in the space of the first joint's parent, where a gaze is a yaw and a pitch.

struct Settings {
  base: Joint,
  head: Joint,
  // Unit axes, in the base's space.
  forward: vec3f,
  left: vec3f,
  up: vec3f,
  // In the head's space: which way it looks, and from where.
  gaze: vec3f,
  eye: vec3f,
  // Yaw, pitch.
  minAngles: vec2f,
  maxAngles: vec2f,
  // Seconds. 0 for no smoothing.
  halfLife: f32,
  // Rotating the head moves an eye that is off the pivot, so aiming such an eye takes a few iterations.
  eyeIterations: u32,
}

// An ancestor of the head that shares its rotation.
struct Bend {
  joint: Joint,
  // The fraction of the rotation that this joint and those before it make together.
  share: f32,
}

fn anglesOf(direction: vec3f) -> vec2f {
  let level = vec2f(dot(direction, settings.left), dot(direction, settings.forward));
  return vec2f(angleOf(level.x, level.y), angleOf(dot(direction, settings.up), length(level)));
}

fn allowedAngles(direction: vec3f) -> vec2f {
  return clamp(anglesOf(direction), settings.minAngles, settings.maxAngles);
}

// Pitch, then yaw: unlike the shortest arc, it keeps the head level.
fn rotationFor(angles: vec2f) -> vec4f {
  let yaw = quatFromAxisAngle(cross(settings.forward, settings.left), angles.x);
  return quatMultiply(yaw, quatFromAxisAngle(cross(settings.forward, settings.up), angles.y));
}

fn modify() {
  let wanted = readTarget(0);
  // The smoothed angles, and their weight against the animated angles.
  var look = loadState(0).xyz;
  let blend = select(1 - exp2(-min(deltaTime() / max(settings.halfLife, 1e-9), 99)), 1, isFresh);
  let wasIdle = isFresh || look.z == 0;
  look.z = select(mix(look.z, f32(wanted.isSet), blend), f32(wanted.isSet), isFresh);
  if (!wanted.isSet && look.z < 1e-3) {
    storeState(0, vec4f());
    return;
  }

  let goal = untransformPoint(modelMatrix(settings.base), wanted.position);
  var head = matrixWithin(settings.base, settings.head);
  let animated = anglesOf(transformVector(head, settings.gaze));
  let direct = allowedAngles(goal - transformPoint(head, settings.eye));
  if (wanted.isSet) {
    look = vec3f(select(mix(look.xy, direct, blend), direct, wasIdle), look.z);
  }
  storeState(0, vec4f(look, 0));

  var applied = rotationFor(animated);
  var last = settings.base;
  var parent = IDENTITY;
  if (bendCount() > 0) {
    var index = 0u;
    loop {
      let bend = loadBend(index);
      parent = stepDown(parent, last, bend.joint);
      let next = rotationFor(mix(animated, look.xy, bend.share * look.z));
      turnJoint(bend.joint, parent, quatMultiply(next, quatInverse(applied)));
      parent = affineMultiply(parent, localMatrix(bend.joint));
      applied = next;
      last = bend.joint;
      index++;
      if (index >= bendCount()) {
        break;
      }
    }
  }

  // The ancestors have moved the head, so it aims again from its new position, with the same lag.
  parent = stepDown(parent, last, settings.head);
  head = affineMultiply(parent, localMatrix(settings.head));
  var rotation = NO_ROTATION;
  var iteration = 0u;
  loop {
    let eye = positionOf(head) + quatRotate(rotation, transformVector(head, settings.eye));
    let parallax = (allowedAngles(goal - eye) - direct) * f32(wanted.isSet);
    let angles = clamp(look.xy + parallax, settings.minAngles, settings.maxAngles);
    rotation = quatMultiply(rotationFor(mix(animated, angles, look.z)), quatInverse(applied));
    iteration++;
    if (iteration >= settings.eyeIterations) {
      break;
    }
  }
  turnJoint(settings.head, parent, rotation);
}

// From the matrix of `ancestor` to that of the joint's parent.
// HAS_RIGID_JOINTS is false where the ancestor is always that parent.
fn stepDown(matrix: Affine, ancestor: Joint, joint: Joint) -> Affine {
  if (!HAS_RIGID_JOINTS || parentOf(joint) == ancestor) {
    return matrix;
  }
  return affineMultiply(matrix, matrixWithin(ancestor, parentOf(joint)));
}
