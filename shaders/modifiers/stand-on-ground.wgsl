// In: the ground. Out: the character's placement, moved up or down onto it. No joint changes, so the modifiers that
// follow see a character that the game might have put there.

struct Settings {
  ground: Ground,
  // Model space.
  range: f32,
}

fn modify() {
  beginGround();
  let most = settings.range * abs(characterScale());
  palette[record + RECORD_REMAINDER].y += clamp(groundAt(vec2f(), 0), -most, most) * influence;
}
