import type { ClipReport, Report } from './inspect.js';
import { printable } from './printable.js';

type Rows = readonly (readonly string[])[];

/** Past these, one odd name or one long chain would push every row off the screen. */
const WIDEST_COLUMN = 72;
const DEEPEST_INDENT = 24;

/** The report as lines of text for a terminal. */
export function formatReport(report: Report): string[] {
  const { name, clips, meshes, morphs, springs, constraints, gpuBytes } = report;
  return [
    printable(name),
    ...section('Joints', jointRows(report), ['', 'humanoid bone']),
    '',
    report.missingBones.length === 0
      ? `Humanoid: ${Object.keys(report.boneMap).length} bones mapped`
      : `Not a humanoid: no ${report.missingBones.join(', ')}`,
    ...section(
      'Meshes',
      meshes.map((mesh) => [mesh.name, String(mesh.vertices), String(mesh.triangles), mesh.material]),
      ['', 'vertices', 'triangles', 'material'],
    ),
    ...section('Clips', clips.map(clipRow), ['', 'duration', 'GPU size', 'root travel']),
    ...section(
      'Morphs',
      morphs.map((morph) => [morph.name, morph.node]),
      ['', 'node'],
    ),
    ...section(
      'Expressions',
      report.expressions.map((expression) => [expression]),
    ),
    ...section(
      'Curves',
      report.curves.map((curve) => [curve]),
    ),
    ...section(
      'Springs',
      springs.map(({ name, joints, colliders }) => [
        joints[0].joint,
        String(joints.length),
        String(colliders.length),
        name,
      ]),
      ['', 'joints', 'colliders', 'name'],
    ),
    ...section(
      'Constraints',
      constraints.map(({ joint, type, source }) => [joint, type, source]),
      ['', 'type', 'source'],
    ),
    '',
    'GPU size',
    ...table([
      ['Clips', size(gpuBytes.clips)],
      ['Meshes, without textures', size(gpuBytes.meshes)],
      ['Palette, per posed character', size(gpuBytes.palettePerCharacter)],
    ]),
    ...section(
      'Warnings',
      report.warnings.map((warning) => [warning]),
    ),
  ];
}

function jointRows({ joints, boneMap }: Report): Rows {
  const bones = new Map(Object.entries(boneMap).map(([bone, joint]) => [joint, bone]));
  const depths = new Map<string | null, number>([[null, -1]]);
  return joints.map(({ name, parent }) => {
    const depth = depths.get(parent)! + 1;
    depths.set(name, depth);
    return [' '.repeat(Math.min(depth, DEEPEST_INDENT)) + name, bones.get(name) ?? ''];
  });
}

function clipRow({ name, duration, gpuBytes, rootTravel }: ClipReport): string[] {
  let travel = 'in place';
  if (rootTravel) {
    const degrees = Math.round((rootTravel.yaw * 180) / Math.PI);
    travel = `${rootTravel.distance.toFixed(2)}${degrees === 0 ? '' : ` and ${degrees}°`} on ${rootTravel.joint}`;
  }
  return [name, `${duration.toFixed(2)} s`, size(gpuBytes), travel];
}

function size(bytes: number | null): string {
  if (bytes === null) return 'too large';
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 2 ** 20 ? `${(bytes / 1024).toFixed(1)} KiB` : `${(bytes / 2 ** 20).toFixed(1)} MiB`;
}

function section(title: string, rows: Rows, heading?: readonly string[]): string[] {
  if (rows.length === 0) return ['', `${title}: none`];
  return ['', `${title} (${rows.length})`, ...table(heading ? [heading, ...rows] : rows)];
}

function table(rows: Rows): string[] {
  const cells = rows.map((row) => row.map(printable));
  const widths = cells[0].map((_, column) =>
    Math.min(
      cells.reduce((widest, row) => Math.max(widest, row[column].length), 0),
      WIDEST_COLUMN,
    ),
  );
  return cells.map((row) =>
    `  ${row.map((cell, column) => cell.padEnd(widths[column])).join('  ')}`.trimEnd(),
  );
}
