// Runs a root modifier before culling, for every character that has no parent, visible or not.
// In and out: the table of world transforms.
@group(0) @binding(0) var<storage, read_write> worldTransforms: array<WorldTransform>;

// The modifier API reads these, as it does in a kernel over the visible list.
var<private> visible: VisibleCharacter;
const paletteSlot = 0u;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginRow(invocation.x)) {
    return;
  }
  let transform = worldTransforms[row];
  visible = VisibleCharacter(characterPage.first + row + 1, 0, transform.screenSize, 0);
  influence = currentInfluence();
  if (transform.screenSize == 0 || influence <= 0) {
    return;
  }
  stackTransform = transformMatrix(transform);
  stackRemainder = transform.remainder;
  beginModifier();
  modify();
  worldTransforms[row].position = positionOf(stackTransform);
  worldTransforms[row].remainder = stackRemainder;
}
