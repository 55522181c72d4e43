// Lists the bodies in the subject's view, a batch at a time. Most bodies in its cells are out of view, and this rejects
// those from their position alone.
@group(0) @binding(0) var<storage, read> cells: array<u32>;

// An agent sees this many seconds ahead, and at most this many radii.
const LOOK_AHEAD_TIME = 1.0;
const MAX_LOOK_AHEAD = 12.0;
const BATCH_SIZE = 24u;

// A circle round the subject and the ground ahead of it. It shrinks as the subject slows, so a jam costs little more than
// an open street.
struct View {
  // Metres: how far the circle's centre is ahead of the subject, and its radius.
  ahead: f32,
  radius: f32,
  // Fixed-point world xz.
  center: vec2i,
  // The cells that are left: the first of the next row, and the very last.
  nextCell: vec2i,
  lastCell: vec2i,
  // The bodies that are left in the current row.
  at: u32,
  end: u32,
}

var<private> view: View;
// Indices of bodies.
var<private> batch: array<u32, BATCH_SIZE>;

fn openView() {
  let lookAhead = min(LOOK_AHEAD_TIME * length(subject.velocity) + subject.radius, MAX_LOOK_AHEAD * subject.radius);
  view.ahead = select(lookAhead / 2, 0, subject.isStanding);
  // One that stands needs warning of a body that the game moves, from any side.
  view.radius = grid.maxRadius + subject.radius * select(2.0, 3.0, subject.isStanding) + view.ahead;
  view.center = subject.body.position + vec2i(subject.forward * (view.ahead * f32(FIXED_PER_METRE)));
  let reach = i32(view.radius * f32(FIXED_PER_METRE));
  view.nextCell = cellAt(view.center - reach);
  view.lastCell = cellAt(view.center + reach);
}

fn hasSeenAll() -> bool {
  return view.at >= view.end && view.nextCell.y > view.lastCell.y;
}

// Fills `batch`, and returns its length.
fn nextBatch(ownIndex: u32, bodyCount: u32) -> u32 {
  let width = u32(view.lastCell.x - view.nextCell.x + 1);
  let maxInRow = width * grid.fullCell;
  let mask = grid.cellCount - 1;
  let reach = view.radius * f32(FIXED_PER_METRE);
  var count = 0u;
  while (count < BATCH_SIZE && !hasSeenAll()) {
    if (view.at >= view.end) {
      let firstCell = indexOfCell(view.nextCell);
      let endCell = (firstCell + width) & mask;
      view.nextCell.y++;
      view.at = cells[firstCell];
      // A run of cells that passes the last one goes on at the first, and so do its bodies.
      let end = cells[endCell] + select(0, bodyCount, endCell < firstCell);
      // A row with a heap in it is left out, which bounds the cost.
      view.end = select(end, 0, end - view.at > maxInRow);
    }
    for (; view.at < view.end && count < BATCH_SIZE; view.at++) {
      let index = view.at - select(0, bodyCount, view.at >= bodyCount);
      let offset = vec2f(bodies[index].position - view.center);
      if (dot(offset, offset) < reach * reach && index != ownIndex) {
        batch[count] = index;
        count++;
      }
    }
  }
  return count;
}

// 1, fading to 0 at the edge of the view.
fn visibilityOf(offset: vec2f) -> f32 {
  return saturate((view.radius - distance(offset, vec2f(view.ahead, 0))) / (0.3 * subject.size));
}
