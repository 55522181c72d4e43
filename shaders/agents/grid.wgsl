// The grid in which members find their neighbours. It has no bounds: cells that are far apart share an index, and a test
// of distance tells their bodies apart. Cells that are neighbours along x have consecutive indices.
struct Grid {
  // Cells per fixed-point unit.
  scale: f32,
  // A power of two.
  cellCount: u32,
  // From a cell's index to that of its neighbour along z. It is odd, so that a long column uses every index.
  stride: u32,
  // Metres: a cell's side, and the largest radius of any member.
  cellSize: f32,
  maxRadius: f32,
  // More bodies than this in a cell are a heap, which no crowd on its feet can be.
  fullCell: u32,
}

@group(0) @binding(0) var<uniform> grid: Grid;

fn cellAt(position: vec2i) -> vec2i {
  return vec2i(floor(vec2f(position) * grid.scale));
}

fn indexOfCell(cell: vec2i) -> u32 {
  return (bitcast<u32>(cell.x) + bitcast<u32>(cell.y) * grid.stride) & (grid.cellCount - 1);
}

fn cellOf(position: vec2i) -> u32 {
  return indexOfCell(cellAt(position));
}
