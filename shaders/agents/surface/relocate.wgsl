// In: each agent's transform. Out: its polygon, and its transform if it was not on the mesh.
// It runs before an update's steps, if there are new agents or the mesh has changed. The polygon in an agent's state is
// only a hint here, so it does not matter what the slot or the index was used for before.
@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginSimulated(invocation.x)) {
    return;
  }
  let transform = simulatedTransforms[row];
  let start = SurfacePoint(toLevel(transform.position, transform.remainder), agentStates[row].polygon);
  var end = start;
  let record = polygonRecord(start.polygon);
  if (isOnPolygon(record, start.position)) {
    end.position.y = polygonHeight(record, start.position.xz).height;
  } else {
    end = relocate(start);
  }

  // A held agent that the game has put off the mesh, say on a chair, stays there until it walks.
  let offset = end.position - start.position;
  let isOffMesh = length(offset) > SURFACE_TOLERANCE;
  if (isOffMesh && isHeld(agents[row]) && !wasOnMesh(start)) {
    agentStates[row].polygon = NO_POLYGON;
    return;
  }
  agentStates[row].polygon = end.polygon;
  if (isOffMesh) {
    // Not by the offset, which is coarse if the agent was far away.
    var placed = transform;
    placed.position = vec3f(levelOrigin());
    placed.remainder = vec3f();
    simulatedTransforms[row] = movedBy(placed, end.position);
  }
}
