// In: a target, and an optional pole. Out: rotations that make a ray, fixed to one joint, pass through the target.

struct Settings {
  // In the space of the joint that carries the ray.
  origin: vec3f,
  axis: vec3f,
  // Zero where roll is left alone.
  upAxis: vec3f,
  // Model space: the direction that upAxis rolls toward without a pole.
  up: vec3f,
  maxAngle: f32,
}

// A joint that rotates.
struct Pivot {
  joint: Joint,
  // The same for all pivots. As a setting it would crash Mesa 22, on matrixWithin of a fixed joint inside a loop.
  rayJoint: Joint,
  // This pivot's fraction of the remaining rotation. 1 for the last pivot.
  share: f32,
}

fn modify() {
  let wanted = readTarget(0);
  if (!wanted.isSet) {
    return;
  }
  let pole = readTarget(1);
  var angleLeft = settings.maxAngle;
  for (var index = 0u; index < pivotCount(); index++) {
    // In the space of the pivot's parent, relative to the pivot.
    let pivot = loadPivot(index);
    let parent = parentMatrix(pivot.joint);
    let centre = localTranslation(pivot.joint);
    let goal = untransformPoint(parent, wanted.position) - centre;
    let rayMatrix = matrixWithin(parentOf(pivot.joint), pivot.rayJoint);
    let origin = transformPoint(rayMatrix, settings.origin) - centre;
    let ray = normalizeOr(transformVector(rayMatrix, settings.axis), vec3f());

    // The point of the ray that is as far from the pivot as the goal is: only that point can rotate onto the goal.
    // A goal nearer than the ray's origin has no such point, and then the ray only points the same way.
    let along = dot(origin, ray);
    let spare = dot(goal, goal) - dot(origin, origin);
    let point = origin + ray * (sqrt(max(along * along + spare, 0)) - along);
    let whole = quatBetween(select(ray, point, spare > 0), goal);
    let angle = quatAngle(whole);
    let taken = min(angle, angleLeft) * pivot.share;
    angleLeft -= taken;
    var rotation = quatPower(whole, taken / max(angle, 1e-9));

    if (index + 1 == pivotCount() && dot(settings.upAxis, settings.upAxis) > 0) {
      // A roll about the line from the pivot to that point keeps the point on the goal.
      let line = normalizeOr(quatRotate(rotation, select(ray, point, spare > 0)), vec3f(0, 0, 1));
      let upAxis = perpendicular(line, quatRotate(rotation, transformVector(rayMatrix, settings.upAxis)));
      let up = select(untransformVector(parent, settings.up), untransformPoint(parent, pole.position) - centre, pole.isSet);
      let side = flatten(normalizeOr(up, vec3f()), line);
      let roll = turnAbout(line, upAxis, perpendicular(line, side + upAxis * max(1e-3 - length(side), 0)));
      rotation = quatMultiply(roll, rotation);
    }
    turnInParent(pivot.joint, rotation);
  }
}
