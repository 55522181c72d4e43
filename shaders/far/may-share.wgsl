// Per character: 1 if it must have a pose of its own. In a crowd without any, it is a short buffer of zeros.
@group(0) @binding(0) var<storage, read> ownPoses: array<u32>;

fn mayShare(row: u32) -> bool {
  return ownPoses[min(row, arrayLength(&ownPoses) - 1)] == 0;
}
