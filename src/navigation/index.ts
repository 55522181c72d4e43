export { createNavigation, type NavigationOptions } from './create-navigation.js';
export type { NavigationMesh } from './debug-mesh.js';
export { loadNavigation } from './load-navigation.js';
export type { Navigation, NavigationPath, RandomPointsOptions } from './navigation.js';
export type {
  BoxObstacleOptions,
  CylinderObstacleOptions,
  Door,
  DoorOptions,
  Obstacle,
  ObstacleOptions,
  ObstaclePlacement,
} from './obstacle.js';
export type { LevelGeometry } from './read-geometry.js';
export type { NavigationTaskOptions } from './run-sliced.js';
export { levelFromBabylon, type BabylonLevelOptions, type BabylonMeshLike } from './scenes/babylon-level.js';
export { levelFromHeightfield } from './scenes/heightfield-level.js';
export type { LevelTriangles, SceneLevelOptions } from './scenes/level-builder.js';
export { levelFromThree, type ThreeObjectLike } from './scenes/three-level.js';
export type { NavigationSettings } from './settings.js';
