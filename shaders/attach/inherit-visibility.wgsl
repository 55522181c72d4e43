// Before culling: an attached character is seen by the views that see its carrier, whose bounds include it.

@group(0) @binding(0) var<uniform> characterPage: Page;
@group(0) @binding(1) var<uniform> carrierFrame: Frame;
@group(0) @binding(2) var<uniform> carrierPage: Page;
@group(0) @binding(3) var<storage, read> carrierSightings: array<Sighting>;
@group(0) @binding(4) var<storage, read_write> sightings: array<Sighting>;
@group(0) @binding(5) var<storage, read_write> anchors: array<Anchor>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  let row = invocation.x;
  if (row >= characterPage.capacity || characterPage.first + row >= frame.characterCount) {
    return;
  }
  let link = links[row];
  let carrierRow = link.character - carrierPage.first;
  if (link.carrier != carrierFrame.crowdId || carrierRow >= carrierPage.capacity) {
    return;
  }
  let carrier = carrierSightings[carrierRow];
  var sighting = sightings[row];
  sighting.lists = (sighting.lists & ~VIEW_BITS) | select(0, carrier.lists & VIEW_BITS, carrier.slot != 0);
  // Per metre of its own: classifying multiplies in its size.
  sighting.screenSize = select(carrier.screenSize / carrierFrame.size * link.restScale, -1, carrier.screenSize >= FULL_SIZE);

  // A jump of the carrier's is a jump of its own, so springs and motion vectors start afresh.
  let identity = carrier.resets ^ (link.character * 0x9e3779b9);
  sighting.slot = select(0, sighting.slot, anchors[row].identity == identity);
  sightings[row] = sighting;
  anchors[row] = Anchor(carrier.slot, identity);
}
