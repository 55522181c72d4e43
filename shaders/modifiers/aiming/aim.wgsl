// In: a target, and perhaps a pole. Out: rotations that make a ray, fixed to one joint, pass through the target.

struct Settings {
  // In the aiming joint's space.
  origin: vec3f,
  axis: vec3f,
  // Zero where roll is left alone.
  upAxis: vec3f,
  // Model space: where upAxis leans without a pole.
  up: vec3f,
  mostAngle: f32,
}

struct Pivot {
  joint: Joint,
  // The same for all. Mesa 22 crashes on compiling a walk inside a loop that always starts from one joint.
  aimer: Joint,
  // How much it takes of the turn that is still to be made. The last takes all.
  share: f32,
}

fn modify() {
  let wanted = readTarget(0);
  if (!wanted.isSet) {
    return;
  }
  let pole = readTarget(1);
  var angleLeft = settings.mostAngle;
  for (var index = 0u; index < pivotCount(); index++) {
    // In the space of the pivot's parent, relative to the pivot.
    let pivot = loadPivot(index);
    let parent = parentMatrix(pivot.joint);
    let centre = localTranslation(pivot.joint);
    let goal = untransformPoint(parent, wanted.position) - centre;
    let aimer = matrixWithin(parentOf(pivot.joint), pivot.aimer);
    let origin = transformPoint(aimer, settings.origin) - centre;
    let ray = normalizeOr(transformVector(aimer, settings.axis), vec3f());

    // The point of the ray that is as far from the pivot as the goal is: a turn can bring just that one onto it.
    // For a goal nearer than the ray's origin there is none, and the ray only points the same way.
    let along = dot(origin, ray);
    let spare = dot(goal, goal) - dot(origin, origin);
    let point = origin + ray * (sqrt(max(along * along + spare, 0)) - along);
    let whole = quatBetween(select(ray, point, spare > 0), goal);
    let angle = quatAngle(whole);
    let taken = min(angle, angleLeft) * pivot.share;
    angleLeft -= taken;
    var turn = quatPower(whole, taken / max(angle, 1e-9));

    if (index + 1 == pivotCount() && dot(settings.upAxis, settings.upAxis) > 0) {
      // A roll about the line from the pivot to that point keeps it in place.
      let line = normalizeOr(quatRotate(turn, select(ray, point, spare > 0)), vec3f(0, 0, 1));
      let upAxis = perpendicular(line, quatRotate(turn, transformVector(aimer, settings.upAxis)));
      let up = select(untransformVector(parent, settings.up), untransformPoint(parent, pole.position) - centre, pole.isSet);
      let side = flatten(normalizeOr(up, vec3f()), line);
      let roll = turnAbout(line, upAxis, perpendicular(line, side + upAxis * max(1e-3 - length(side), 0)));
      turn = quatMultiply(roll, turn);
    }
    turnInParent(pivot.joint, turn);
  }
}
