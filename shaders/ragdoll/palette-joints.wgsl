// A driven joint's rest-to-pose matrix, from the character's palette record.
fn restToPose(driven: u32) -> Affine {
  let entry = loadAffine(entryAddress(drivenJoints.items[driven].joint));
  return affineMultiply(entry, drivenJoints.items[driven].restToEntry);
}
