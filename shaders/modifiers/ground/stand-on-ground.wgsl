// In: the ground. Out: the character's world transform, moved up or down onto the ground. No joint changes.

struct Settings {
  ground: Ground,
  // Model space.
  range: f32,
}

fn modify() {
  beginGround();
  let maxRise = settings.range * abs(characterScale());
  liftCharacter(clamp(groundAt(vec2f(), 0), -maxRise, maxRise) * influence);
}
