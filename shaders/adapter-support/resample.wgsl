// Fills a texture with another of any size, such as a mip level with the next larger level.

struct Fragment {
  @builtin(position) clip: vec4f,
  @location(0) uv: vec2f,
}

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var sourceSampler: sampler;

@vertex
fn cover(@builtin(vertex_index) corner: u32) -> Fragment {
  let uv = vec2f(vec2u(corner & 1, corner >> 1)) * 2;
  return Fragment(vec4f(uv.x * 2 - 1, 1 - uv.y * 2, 0, 1), uv);
}

@fragment
fn resample(fragment: Fragment) -> @location(0) vec4f {
  return textureSample(source, sourceSampler, fragment.uv);
}
