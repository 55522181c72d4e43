// Babylon.js's dialect of WGSL. In: `finalWorld`, which has the follower's matrix in it. Out: `finalWorld` with the
// GPU's joint in its place, unless no view sees the character. The sums are relative to the mesh's position.
let followedJoint = followedJoints[uniforms.followedIndex];
if (followedJoint[3].w != 0.0) {
  let meshPosition = vec4f(mesh.world[3].xyz, 0.0);
  finalWorld[3] -= meshPosition;
  finalWorld = uniforms.followedToScene * followedJoint * uniforms.followedFromScene * finalWorld;
  finalWorld[3] += meshPosition;
}
