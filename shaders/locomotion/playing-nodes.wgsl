// The `locomotion` nodes that a simulated character's last evaluation has reached. The layout is PLAYING in
// src/simulation/gait-mirror.ts.
struct PlayingLayout {
  // Words in a row. There is room for a second node only once some character has had one.
  stride: u32,
}

struct PlayingNodes {
  // Of the node that sets the pace.
  table: u32,
  // The bits of `modes` in src/locomotion/gait-state.ts.
  modes: u32,
  // The phase from which the character starts to walk.
  startPhase: f32,
}

@group(0) @binding(0) var<uniform> playingLayout: PlayingLayout;
@group(0) @binding(1) var<storage, read> playingNodes: array<u32>;
// The table that poses read. Uploads leave out the rows of simulated characters.
@group(0) @binding(2) var<storage, read_write> gaitRows: array<GaitRow>;

fn playingNodesOfRow() -> PlayingNodes {
  let at = row * playingLayout.stride;
  let word = playingNodes[at + PLAYING_TABLE_AND_MODES];
  return PlayingNodes(word & 0xffff, word >> 16, bitcast<f32>(playingNodes[at + PLAYING_START_PHASE]));
}

// The node that shares the legs with the one that sets the pace. This and the next are only for a row with HAS_SECOND.
fn secondTableOfRow() -> u32 {
  return playingNodes[row * playingLayout.stride + PLAYING_SECOND_TABLE];
}

// Of both nodes, as of now.
fn nodeWeightsOfRow() -> vec2f {
  let at = row * playingLayout.stride;
  let weights = bitcast<vec2f>(vec2u(playingNodes[at + PLAYING_WEIGHTS], playingNodes[at + PLAYING_WEIGHTS + 1]));
  let slopes = bitcast<vec2f>(vec2u(playingNodes[at + PLAYING_SLOPES], playingNodes[at + PLAYING_SLOPES + 1]));
  let seconds = secondsSince(playingNodes[at + PLAYING_STAMP]);
  return max(weights + slopes * seconds, vec2f());
}
