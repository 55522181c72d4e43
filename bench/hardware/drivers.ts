// Finds the environment in which Dawn reaches a GPU. In a container the driver is often where no loader looks.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { AdapterName } from '../adapter.js';
import type { JobEnd } from '../node/job.js';

const NVIDIA = '/usr/local/nvidia';
/** Where container runtimes put the manifests of Vulkan drivers. */
const MANIFEST_FOLDERS = [
  `${NVIDIA}/share/vulkan/icd.d`,
  `${NVIDIA}/etc/vulkan/icd.d`,
  `${NVIDIA}/vulkan/icd.d`,
];
const EGL_MANIFEST = `${NVIDIA}/share/glvnd/egl_vendor.d/10_nvidia.json`;
const LIBRARY_FOLDERS = [
  `${NVIDIA}/lib64`,
  `${NVIDIA}/lib`,
  '/usr/lib/x86_64-linux-gnu',
  '/usr/lib64',
  '/usr/lib',
];

export type Environment = Readonly<Record<string, string>>;
export type Attempt = { readonly env: Environment } & Partial<AdapterName> & JobEnd;

/** The environments to try, from the least changed. If the user chose a driver, all of them keep that choice. */
export function candidateEnvironments(archive: string, given: NodeJS.ProcessEnv): Environment[] {
  const system = [given.LD_LIBRARY_PATH ?? '', ...LIBRARY_FOLDERS.filter(existsSync)].filter(Boolean);
  const carried = join(archive, 'lib/graphics');
  const libraries = [
    [...system, carried],
    [carried, ...system],
  ].map((folders) => ({ LD_LIBRARY_PATH: folders.join(':') }));
  if (given.VK_DRIVER_FILES || given.VK_ICD_FILENAMES) return libraries;

  const found = MANIFEST_FOLDERS.filter(existsSync).flatMap((folder) =>
    readdirSync(folder).map((file) => join(folder, file)),
  );
  const withManifests = (manifests: string[]): Environment => ({
    VK_DRIVER_FILES: manifests.join(':'),
    // The same, for loaders before 1.3.207.
    VK_ICD_FILENAMES: manifests.join(':'),
    // NVIDIA's Vulkan driver starts through EGL.
    __EGL_VENDOR_LIBRARY_FILENAMES: existsSync(EGL_MANIFEST)
      ? EGL_MANIFEST
      : join(archive, 'manifests/nvidia-egl.json'),
  });
  const drivers = [
    {},
    ...(found.length > 0 ? [withManifests(found)] : []),
    // For NVIDIA's libraries without any manifest, or without the X11 side.
    withManifests([join(archive, 'manifests/nvidia-vulkan.json')]),
  ];
  return libraries.flatMap((library) => drivers.map((driver) => ({ ...library, ...driver })));
}

/** Tries each environment until one gives a hardware adapter. Failing that, it takes the first that gave any. */
export async function chooseEnvironment(
  candidates: readonly Environment[],
  attempt: (env: Environment) => Promise<Attempt>,
): Promise<Attempt | undefined> {
  let software: Attempt | undefined;
  for (const env of candidates) {
    const result = await attempt(env);
    if (!result.adapter) continue;
    if (!result.software) return result;
    software ??= result;
  }
  return software;
}
