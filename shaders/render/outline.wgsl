// In: a batch's vertices, and a list of the selected characters. Out: their back faces in one colour, moved out along
// their normals, so that they show only round the characters themselves. It builds on character.wgsl.

struct Outline {
  // Linear.
  color: vec3f,
  // In metres.
  width: f32,
}

@group(2) @binding(0) var<uniform> outline: Outline;

@vertex
fn placeOutlineVertex(shape: PhalanxShape, surface: PhalanxSurface, @builtin(instance_index) instance: u32) -> Fragment {
  let record = phalanxRecord(recordsAt, shape.part, instance);
  var fragment = toFragment(record, shape, surface);
  let outward = fragment.normal.xyz * outline.width;
  fragment.position += outward;
  fragment.previousPosition += outward;
  fragment.clip = toClip(record, shape.part, fragment.position);
  return fragment;
}

@fragment
fn shadeOutline(fragment: Fragment) -> Pixel {
  let motion = motionOf(vec4f(fragment.position, 1), vec4f(fragment.previousPosition, 1));
  return Pixel(vec4f(encode(outline.color), 1), motion);
}
