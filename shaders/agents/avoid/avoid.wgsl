// In: the bodies, each with its intent. Out: each agent's `Choice`.
// One invocation takes one body, so neighbouring invocations read the same cells.
@group(0) @binding(0) var<storage, read> cells: array<u32>;

// Metres, for `sizeOf` 1. Bodies that are farther apart in height are on different floors.
const FLOOR_HEIGHT = 1.5;
// An agent sees this many seconds ahead, and at most this many radii.
const LOOK_AHEAD_TIME = 1.0;
const MAX_LOOK_AHEAD = 12.0;

// The circle in which an agent looks for neighbours. It shrinks as the agent slows, so a jam costs little more than an
// open street.
struct View {
  // World xz, from the agent.
  center: vec2f,
  radius: f32,
}

fn viewOfSubject() -> View {
  let touching = subject.radius + grid.maxRadius;
  if (subject.isStanding) {
    return View(vec2f(), touching + CLOSE_GAP * subject.radius);
  }
  let ahead = min(LOOK_AHEAD_TIME * length(subject.velocity) + subject.radius, MAX_LOOK_AHEAD * subject.radius) / 2;
  return View(subject.forward * ahead, touching + subject.radius + ahead);
}

fn visit(index: u32, view: View) {
  let offset = offsetBetween(subject.body.position, bodies[index].position);
  let flags = bodies[index].flags;
  let depth = view.radius - distance(offset, view.center);
  // A body that the game moves may be fast, so it is seen anywhere in the cells.
  let isFast = (flags & (BODY_IS_FIXED | BODY_IS_STANDING)) == BODY_IS_FIXED;
  if (depth < select(0, -grid.cellSize, isFast)) {
    return;
  }
  let body = Body(vec2i(), bodies[index].velocity, bodies[index].radiusAndHeight, flags, bodies[index].intent, 0, 0);
  let neighbor = neighborOf(body, toFrame(offset));
  let size = sizeOf(neighbor.contact);
  if (abs(heightBetween(subject.body, body)) > FLOOR_HEIGHT * size) {
    return;
  }
  gathered.deepestOverlap = max(gathered.deepestOverlap, 1 - neighbor.distance / neighbor.contact);
  giveWay(neighbor);
  if (subject.isStanding) {
    standBeside(neighbor);
  } else {
    walkAmong(neighbor, saturate(depth / (0.3 * size)));
  }
}

fn visitNeighbors(ownIndex: u32, bodyCount: u32) {
  let view = viewOfSubject();
  let center = subject.body.position + vec2i(view.center * f32(FIXED_PER_METRE));
  let reach = i32(view.radius * f32(FIXED_PER_METRE));
  let first = cellAt(center - reach);
  let last = cellAt(center + reach);
  let width = u32(last.x - first.x + 1);
  for (var z = first.y; z <= last.y; z++) {
    let firstCell = indexOfCell(vec2i(first.x, z));
    let endCell = (firstCell + width) & (grid.cellCount - 1);
    let start = cells[firstCell];
    // A run of cells that passes the last one goes on at the first, and so do its bodies.
    let end = cells[endCell] + select(0, bodyCount, endCell < firstCell);
    if (end - start > width * grid.fullCell) {
      continue;
    }
    for (var at = start; at < end; at++) {
      let index = at - select(0, bodyCount, at >= bodyCount);
      if (index != ownIndex) {
        visit(index, view);
      }
    }
  }
}

// Agents in a heap ignore each other, which bounds the cost. Each has a velocity of its own, and these fill a disc evenly.
fn scatter() -> Choice {
  let member = subject.body.member;
  let speed = 2 * WALKING_SPEED * sizeOf(2 * subject.radius) * sqrt(f32((member * 0xc13fa9a9u) >> 16) / 65536);
  return Choice(directionOfMember(member) * speed, vec2f(), Signals());
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  let index = invocation.x;
  let bodyCount = cells[grid.cellCount];
  if (index >= bodyCount || (bodies[index].flags & BODY_IS_FIXED) != 0) {
    return;
  }
  subject = subjectOf(bodies[index]);
  let cell = cellOf(subject.body.position);
  var choice: Choice;
  if (cells[cell + 1] - cells[cell] > grid.fullCell) {
    choice = scatter();
  } else {
    gathered.speedShare = 1;
    gathered.speedLimits = vec4f(1e6);
    gathered.signals.wait = signalsOf(subject.body).wait;
    visitNeighbors(index, bodyCount);
    if (subject.isStanding) {
      choice = chooseStanding();
    } else {
      choice = chooseWalking();
    }
  }
  storeChoice(index, subject.radius, choice);
}
