// Each way to make a vector object from numbers, and to read the numbers back with the host's own method.
import { Color3, Color4 } from '@babylonjs/core/Maths/math.color.js';
import { Matrix, Quaternion, Vector2, Vector3, Vector4 } from '@babylonjs/core/Maths/math.vector.js';
import * as THREE from 'three';

export const THREE_VECTORS = {
  vector2: (numbers) => new THREE.Vector2(...numbers),
  vector3: (numbers) => new THREE.Vector3(...numbers),
  vector4: (numbers) => new THREE.Vector4(...numbers),
  quaternion: (numbers) => new THREE.Quaternion(...numbers),
  color: (numbers) => new THREE.Color(...numbers),
  matrix: (numbers) => new THREE.Matrix4().fromArray(numbers),
  read: (object) => object.toArray(),
};

export const BABYLON_VECTORS = {
  vector2: (numbers) => new Vector2(...numbers),
  vector3: (numbers) => new Vector3(...numbers),
  vector4: (numbers) => new Vector4(...numbers),
  quaternion: (numbers) => new Quaternion(...numbers),
  color: (numbers) => new (numbers.length === 4 ? Color4 : Color3)(...numbers),
  matrix: (numbers) => Matrix.FromArray(numbers),
  read: (object) => Array.from(object.asArray()),
};

const PLAIN_VECTORS = {
  vector2: ([x, y]) => ({ x, y }),
  vector3: ([x, y, z]) => ({ z, y, x }),
  vector4: ([x, y, z, w]) => ({ x, y, z, w }),
  quaternion: ([x, y, z, w]) => ({ w, x, y, z }),
  color: ([r, g, b]) => ({ r, g, b }),
  matrix: (elements) => ({ elements }),
};

/** The same makers, which leave numbers as numbers. A scene built with them is the reference for the others. */
export const NUMBERS = Object.fromEntries(
  Object.keys(PLAIN_VECTORS).map((name) => [name, (numbers) => numbers]),
);

export const HOSTS = [
  ['three.js', THREE_VECTORS],
  ['Babylon.js', BABYLON_VECTORS],
];
export const MAKERS = [...HOSTS, ['plain objects', PLAIN_VECTORS]];
