// How curves fade a surface. `opacity` is the material's own, and `change` is what the curves add to it.
//
// A surface that is not blended cannot be partly clear, and no shadow can. They lose a share of their pixels instead,
// which needs no sorting.

// The opacity to draw with. Where pixels are dropped it must not fall as well, or an alpha test would cut out the rest.
fn phalanxOpacity(opacity: f32, change: f32, isBlended: bool) -> f32 {
  return saturate(opacity + select(max(change, 0.0), change, isBlended));
}

// From 0 to 1, by an 8 x 8 Bayer matrix. All surfaces at one pixel agree, so a body does not show through its clothes.
fn phalanxDither(pixel: vec2f) -> f32 {
  let y = u32(pixel.y);
  let x = u32(pixel.x) ^ y;
  let rank = (x & 1u) * 32u + (y & 1u) * 16u + (x & 2u) * 4u + (y & 2u) * 2u + (x & 4u) / 2u + (y & 4u) / 4u;
  return (f32(rank) + 0.5) / 64.0;
}

fn phalanxIsDissolved(opacity: f32, change: f32, pixel: vec2f) -> bool {
  return opacity + change < opacity * phalanxDither(pixel);
}
