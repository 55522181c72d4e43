// What avoid.wgsl decides for an agent, and how that fits in its body.

// What an agent has learnt from its neighbours. They read it in the next step, so news passes one agent further each
// step.
struct Signals {
  // Steps since it, or anybody in the queue ahead of it, made progress.
  wait: u32,
  // MAX_KEEP_RIGHT if oncoming agents hold it up, and one less for each agent between it and those. For one that
  // stands, it counts down likewise from an agent that the crowd shuts out of a door.
  keepRight: u32,
  // It has reached the edge of those who stand round its goal.
  isCrowdedOut: bool,
  // It is held up, and asks those who stand in its way to step aside. With `isCrowdedOut`, it is in a doorway.
  // For one that stands: somebody is on its goal.
  isPressing: bool,
  // For one that stands: somebody walks close by, or has taken its goal. While it is deep in others, it alternates.
  // For one that walks: it has met somebody who stands and has the very same goal.
  isDisturbed: bool,
}

struct Choice {
  // World xz, in metres per second. The agent accelerates toward it.
  velocity: vec2f,
  // World xz, in metres: a move in this step that no acceleration limits, since bodies are about to overlap.
  separation: vec2f,
  signals: Signals,
}

const MAX_WAIT = 511u;
const MAX_KEEP_RIGHT = 15u;
// In radii.
const MAX_SEPARATION = 0.5;

// 16 bits.
fn packSignals(signals: Signals) -> u32 {
  let bits = u32(signals.isCrowdedOut) | (u32(signals.isPressing) << 1) | (u32(signals.isDisturbed) << 2);
  return bits | (signals.keepRight << 3) | (signals.wait << 7);
}

fn unpackSignals(bits: u32) -> Signals {
  return Signals((bits >> 7) & MAX_WAIT, (bits >> 3) & MAX_KEEP_RIGHT, (bits & 1) != 0, (bits & 2) != 0, (bits & 4) != 0);
}

fn signalsOf(body: Body) -> Signals {
  return unpackSignals(body.flags >> BODY_SIGNALS_SHIFT);
}

// The separation gets 8 bits an axis. Its square root is stored, because most separations are tiny.
fn storeChoice(index: u32, radius: f32, choice: Choice) {
  let separation = clampLength(choice.separation / (MAX_SEPARATION * radius + 1e-9), 1);
  let root = sign(separation) * sqrt(abs(separation));
  bodies[index].member = pack4x8snorm(vec4f(root, 0, 0)) | (packSignals(choice.signals) << 16);
  bodies[index].goalOffset = pack2x16float(choice.velocity);
}

fn choiceOf(body: Body) -> Choice {
  let root = unpack4x8snorm(body.member).xy;
  let separation = root * abs(root) * (MAX_SEPARATION * bodyRadius(body));
  return Choice(unpack2x16float(body.goalOffset), separation, unpackSignals(body.member >> 16));
}
