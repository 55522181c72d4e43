// Every position in the renderer is in world axes, less `view.origin`, which lies at the camera.

// The camera, or one shadow cascade.
struct View {
  viewProjection: mat4x4f,
  origin: vec3f,
}

@group(0) @binding(0) var<uniform> view: View;
