export { createNavigation, type NavigationOptions } from './create-navigation.js';
export type { Navigation } from './navigation.js';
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
