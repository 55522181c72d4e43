// In: the bodies, each with its intent. Out: each agent's `Choice`.
// One invocation takes one body, so neighbouring invocations read the same cells.

// The second loop is apart, so that a crowd in which everybody walks does not pay for it.
fn gatherFromBatch(count: u32) {
  var mayGiveWay = subject.isStanding;
  for (var i = 0u; i < count && !subject.isStanding; i++) {
    let neighbor = loadNeighbor(batch[i]);
    if (neighbor.canTouch) {
      walkAmong(neighbor);
      mayGiveWay |= neighbor.isStanding || neighbor.isFixed || neighbor.rank > 0;
    }
  }
  for (var i = 0u; i < count && mayGiveWay; i++) {
    let neighbor = loadNeighbor(batch[i]);
    if (neighbor.canTouch) {
      makeWayFor(neighbor);
      meetStanding(neighbor);
      if (subject.isStanding) {
        standBeside(neighbor);
        makeRoomFor(neighbor);
      }
    }
  }
}

// Agents in a heap ignore each other, which bounds the cost. Each has a velocity of its own, and these fill a disc
// evenly. One that does not move tries that and its opposite in turn, or a heap in a corner would never part.
fn scatter() -> Choice {
  let share = sqrt(f32((subject.body.member * 0xc13fa9a9u) >> 16) / 65536);
  let own = subject.ownDirection * (SCATTER_SPEED * subject.size * share);
  let velocity = unpack2x16float(subject.body.velocity);
  var signals = Signals();
  signals.isDisturbed = !signalsOf(subject.body).isDisturbed;
  let isReversed = select(dot(velocity, own) < 0, signals.isDisturbed, length(velocity) < 1e-3);
  return Choice(select(own, -own, isReversed), vec2f(), signals);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  let index = invocation.x;
  let bodyCount = cells[grid.cellCount];
  if (index >= bodyCount) {
    return;
  }
  loadSubject(index);
  if (bodyIs(subject.body, BODY_IS_FIXED)) {
    return;
  }
  let cell = cellOf(subject.body.position);
  var choice = scatter();
  if (subject.radius == 0) {
    let velocity = select(unpack2x16float(subject.body.intent), vec2f(), subject.isStanding);
    choice = Choice(velocity, vec2f(), Signals(signalsOf(subject.body).wait, 0, false, false, false));
  } else if (cells[cell + 1] - cells[cell] <= grid.fullCell) {
    gathered.speedShare = 1;
    gathered.speedLimits = vec4f(1e6);
    gathered.signals.wait = signalsOf(subject.body).wait;
    openView();
    loop {
      gatherFromBatch(nextBatch(index, bodyCount));
      if (hasSeenAll()) { break; }
    }
    if (subject.isStanding) {
      choice = chooseStanding();
    } else {
      choice = chooseWalking();
    }
  }
  storeChoice(index, subject.radius, choice);
}
