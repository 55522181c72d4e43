// In: the transforms of agents that are new, or of all after the mesh has changed. Out: their polygons, and the
// transforms of those that were not on the mesh. The polygon in an agent's state is only a hint here, so it does not
// matter what the slot or the index was used for before.
struct Relocations {
  // RELOCATE_ALL for an invocation per slot.
  count: u32,
  slots: array<u32>,
}

@group(0) @binding(0) var<storage, read> relocations: Relocations;

// Call first. False unless this invocation has an agent to check.
fn beginRelocation(invocation: u32) -> bool {
  var inPage = invocation;
  if (relocations.count != RELOCATE_ALL) {
    // The subtraction wraps for a slot of an earlier page.
    inPage = relocations.slots[invocation] - characterPage.first;
  }
  if (invocation >= relocations.count || inPage >= characterPage.capacity) {
    return false;
  }
  return beginSimulated(inPage);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginRelocation(invocation.x)) {
    return;
  }
  let position = toLevel(simulatedTransforms[row].position, simulatedTransforms[row].remainder);
  let hint = SurfacePoint(position, agentStates[row].polygon);
  if (isOnPolygon(DIRECTORY_CURRENT, hint)) {
    return;
  }
  let start = onPreviousMesh(hint);
  let end = relocate(start);
  let isOffMesh = distance(end.position.xz, position.xz) > SURFACE_TOLERANCE
    || abs(end.position.y - position.y) > HEIGHT_TOLERANCE;
  // A held agent that the game has put off the mesh, say on a chair, stays there until it walks.
  let stays = isOffMesh && start.polygon == NO_POLYGON && isHeld(agents[row]);
  agentStates[row].polygon = select(end.polygon, NO_POLYGON, stays);
  if (isOffMesh && !stays && end.polygon != NO_POLYGON) {
    // From the origin, since the offset from an agent that was far away is coarse.
    var placed = SimulatedTransform();
    placed.position = vec3f(levelOrigin());
    placed = movedBy(placed, end.position);
    simulatedTransforms[row].position = placed.position;
    simulatedTransforms[row].remainder = placed.remainder;
  }
}
