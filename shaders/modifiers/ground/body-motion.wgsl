// In: the character's transform, pose after pose. Out: how fast it travels and turns.
// "Level" vectors are along the world's X and Z, in hip heights.

// The time constant, in seconds. Smoothing lets the game move a character less often than the character is posed.
const MOTION_SMOOTHING = 0.08;

// Along the world's axes, in hip heights per second.
var<private> bodyVelocity: vec3f;
var<private> bodyYawRate: f32;
// The world's up, in model space.
var<private> worldUp: vec3f;

fn trackBodyMotion() {
  worldUp = worldAxes[1].xyz / worldScale;
  let yaw = twistAngle(rotationOf(worldAxes), UP);
  let lastRates = recall(MOTION_AT);
  let turned = yaw - recall(MOTION_AT + 1).x;
  let change = vec4f(-drift / (settings.hipHeight * worldScale), turned - 2 * PI * round(turned / (2 * PI)));
  let rates = mix(change * perSecond(), lastRates, decayOver(MOTION_SMOOTHING));
  bodyVelocity = rates.xyz;
  bodyYawRate = rates.w;
  remember(MOTION_AT, rates);
  remember(MOTION_AT + 1, vec4f(yaw));
}

// From model space.
fn toLevel(v: vec3f) -> vec2f {
  return transformVector(worldAxes, v).xz / (settings.hipHeight * worldScale);
}

// The inverse of toLevel that lies in the model's floor, which is not level while the character leans.
fn fromLevel(v: vec2f) -> vec3f {
  let level = worldToModelVector(vec3f(v.x, 0, v.y)) * (settings.hipHeight * worldScale);
  return level - worldUp * (level.y / max(worldUp.y, 0.1));
}

// How a level point moves for each radian that the character turns.
fn sweepOf(point: vec2f) -> vec2f {
  return vec2f(point.y, -point.x);
}
