// Ground from a grid of heights, cut into triangles as src/assets/heightfield.ts says.
@group(0) @binding(0) var<storage, read> groundHeights: array<f32>;

struct Ground {
  corner: vec3f,
  cellSize: f32,
  remainder: vec3f,
  columns: u32,
  rows: u32,
  // The tangent of its steepest triangle.
  steepness: f32,
}

// The grid's corner, minus the character's position: x and z.
var<private> groundCorner: vec2f;

// Call once, before groundAt.
fn beginGround() {
  groundCorner = offsetFromCharacter(settings.ground.corner, settings.ground.remainder).xz;
}

// The ground's height at `xz`. Both are offsets from the character, in world space.
fn groundAt(xz: vec2f, leg: u32) -> f32 {
  let columns = settings.ground.columns;
  let last = vec2f(vec2u(columns, settings.ground.rows) - 1);
  let onGrid = clamp((xz - groundCorner) / settings.ground.cellSize, vec2f(), last);
  let cell = min(floor(onGrid), last - 1);
  let within = onGrid - cell;
  let at = u32(cell.y) * columns + u32(cell.x);
  let isFar = within.x + within.y > 1;
  let corner = groundHeights[select(at, at + columns + 1, isFar)];
  let sides = vec2f(groundHeights[at + 1], groundHeights[at + columns]) - corner;
  let cornerHeight = offsetFromCharacter(vec3f(0, corner, 0), vec3f()).y;
  return cornerHeight + dot(sides, select(within, 1 - within.yx, isFar));
}

// False if the ground is known to have no slope above this tangent.
fn mayBeSteeper(slope: f32) -> bool {
  return settings.ground.steepness > slope;
}
