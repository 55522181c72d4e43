import { writeFileSync } from 'node:fs';
import { ARM } from './arm.js';
import { elbowPosition } from './featured.js';
import { handPosition } from './pose.js';

writeFileSync('arm.bvh', ARM);
console.log(JSON.stringify([await handPosition('arm.bvh'), await elbowPosition('public/arm.glb')]));
