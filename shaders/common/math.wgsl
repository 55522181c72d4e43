// Quaternions are xyzw. An Affine holds the three rows of a 4x4 whose last row is 0 0 0 1.
alias Affine = mat3x4f;

const IDENTITY = Affine(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0);
const NO_ROTATION = vec4f(0, 0, 0, 1);

fn quatMultiply(a: vec4f, b: vec4f) -> vec4f {
  return vec4f(a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz));
}

fn quatInverse(q: vec4f) -> vec4f {
  return vec4f(-q.xyz, q.w);
}

// A rotation about a unit axis. WGSL lets sin be off by 2^-11, so this sums a series for a sixteenth of the
// angle and doubles it: good to 1e-6 for up to two full turns.
fn quatFromAxisAngle(axis: vec3f, angle: f32) -> vec4f {
  let x = angle / 16;
  let xx = x * x;
  var turn = vec2f(
    x * (1 - xx / 6 * (1 - xx / 20 * (1 - xx / 42))),
    1 - xx / 2 * (1 - xx / 12 * (1 - xx / 30 * (1 - xx / 56))),
  );
  turn = normalize(doubleAngle(doubleAngle(doubleAngle(normalize(turn)))));
  return vec4f(axis * turn.x, turn.y);
}

// (sin a, cos a) to (sin 2a, cos 2a).
fn doubleAngle(turn: vec2f) -> vec2f {
  return vec2f(2 * turn.x * turn.y, turn.y * turn.y - turn.x * turn.x);
}

// `amount` times the rotation, along its shorter arc.
fn quatPower(q: vec4f, amount: f32) -> vec4f {
  let sine = length(q.xyz) + 1e-12;
  // The quarter-angle form keeps atan's argument within 0 to 1.
  let angle = 4 * atan(sine / (1 + abs(q.w)));
  return quatFromAxisAngle(q.xyz / select(sine, -sine, q.w < 0), angle * amount);
}

fn rotationRows(q: vec4f) -> mat3x3f {
  let twice = q.xyz + q.xyz;
  let squares = q.xyz * twice;
  let products = q.yzx * twice.zxy;
  let spins = twice * q.w;
  return mat3x3f(
    1 - squares.y - squares.z, products.z - spins.z, products.y + spins.y,
    products.z + spins.z, 1 - squares.x - squares.z, products.x - spins.x,
    products.y - spins.y, products.x + spins.x, 1 - squares.x - squares.y,
  );
}

fn affineFromParts(translation: vec3f, q: vec4f, scale: vec3f) -> Affine {
  let rows = rotationRows(q);
  return Affine(vec4f(rows[0] * scale, translation.x), vec4f(rows[1] * scale, translation.y), vec4f(rows[2] * scale, translation.z));
}

fn positionOf(matrix: Affine) -> vec3f {
  return vec3f(matrix[0].w, matrix[1].w, matrix[2].w);
}

fn withTranslation(matrix: Affine, translation: vec3f) -> Affine {
  return Affine(vec4f(matrix[0].xyz, translation.x), vec4f(matrix[1].xyz, translation.y), vec4f(matrix[2].xyz, translation.z));
}

// Applies b, then a.
fn affineMultiply(a: Affine, b: Affine) -> Affine {
  return Affine(affineRow(a[0], b), affineRow(a[1], b), affineRow(a[2], b));
}

fn affineRow(row: vec4f, b: Affine) -> vec4f {
  let product = b * row.xyz;
  return vec4f(product.xyz, product.w + row.w);
}
