// One record per posed character, laid out as in ../skinning.wgsl. Entry j is joint j's model matrix times an inverse bind.
@group(0) @binding(0) var<storage, read_write> palette: array<vec4f>;

fn entryAddress(entry: u32) -> u32 {
  return record + frame.matricesAt + entry * 3;
}

fn loadAffine(at: u32) -> Affine {
  return Affine(palette[at], palette[at + 1], palette[at + 2]);
}

fn storeAffine(at: u32, matrix: Affine) {
  palette[at] = matrix[0];
  palette[at + 1] = matrix[1];
  palette[at + 2] = matrix[2];
}
