// After placing: an attached character's own placement is relative to a joint of its carrier, which is already posed.

@group(0) @binding(0) var<uniform> carrierFrame: Frame;
@group(0) @binding(1) var<uniform> carrierPage: Page;
@group(0) @binding(2) var<storage, read> carrierPalette: array<vec4f>;
@group(0) @binding(3) var<storage, read> anchors: array<Anchor>;
// `rig` is the carrier's here.

fn carrierAffine(at: u32) -> Affine {
  return Affine(carrierPalette[at], carrierPalette[at + 1], carrierPalette[at + 2]);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginJob(invocation.x)) {
    return;
  }
  let link = links[row];
  // A peek poses the carriers in the same order as those that they carry.
  var carrierSlot = slot;
  if (frame.isPeek == 0) {
    carrierSlot = anchors[row].slot - 1 - carrierPage.first;
  }
  if (link.carrier != carrierFrame.crowdId || carrierSlot >= carrierPage.capacity) {
    return;
  }
  let carrier = carrierSlot * carrierFrame.recordStride;
  let joint = affineMultiply(carrierAffine(carrier + carrierFrame.matricesAt + link.joint * 3), bindMatrix(link.joint));
  let remainder = palette[record + RECORD_REMAINDER];
  let own = loadAffine(record);
  let inModel = affineMultiply(joint, withTranslation(own, positionOf(own) + remainder.xyz) * link.scale);

  // The carrier's position may be huge, so the offset from it joins the remainder.
  let toWorld = carrierAffine(carrier);
  let inWorld = affineMultiply(withTranslation(toWorld, carrierPalette[carrier + RECORD_REMAINDER].xyz), inModel);
  storeAffine(record, withTranslation(inWorld, positionOf(toWorld)));
  palette[record + RECORD_REMAINDER] = vec4f(positionOf(inWorld), remainder.w);
}
