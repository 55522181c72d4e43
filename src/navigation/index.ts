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
export type { NavigationSettings } from './settings.js';
