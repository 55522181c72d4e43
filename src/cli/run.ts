import { parseArgs } from 'node:util';
import { PhalanxError } from '../common/errors.js';
import { importCharacter } from '../import/load-character.js';
import { formatReport } from './format-report.js';
import { inspect } from './inspect.js';
import { printable } from './printable.js';

export interface Outcome {
  /** 0 for success, 1 for a file that cannot be loaded, 2 for wrong usage. */
  readonly status: number;
  readonly output: string;
  readonly errors: string;
}

const USAGE = `Usage: phalanx-gpu inspect FILE [--json] [--allow FOLDER]...

Lists the joints, bone map, clips, morphs, springs, GPU size and warnings of a
glTF, GLB, FBX, VRM, VRMA or BVH file. FILE is a path or a URL.

  --json          Print one JSON object.
  --allow FOLDER  Let the model read side files from another folder or URL.
  -h, --help      Print this text.
`;

const OPTIONS = {
  json: { type: 'boolean' },
  allow: { type: 'string', multiple: true },
  help: { type: 'boolean', short: 'h' },
} as const;

function misuse(problem: string): Outcome {
  return { status: 2, output: '', errors: `${printable(problem)}\n\n${USAGE}` };
}

export async function run(args: string[]): Promise<Outcome> {
  let parsed;
  try {
    parsed = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  } catch (error) {
    return misuse((error as Error).message);
  }
  const { help, json, allow } = parsed.values;
  const [command, ...files] = parsed.positionals;
  if (help || command === 'help') return { status: 0, output: USAGE, errors: '' };
  if (command !== 'inspect') return misuse(command ? `Unknown command "${command}".` : 'Give a command.');
  if (files.length !== 1) return misuse('Give one file.');
  try {
    const report = inspect(await importCharacter(files[0], { allow, cache: false }));
    const lines = json
      ? JSON.stringify(report, undefined, 2).split('\n').map(printable)
      : formatReport(report);
    return { status: 0, output: `${lines.join('\n')}\n`, errors: '' };
  } catch (error) {
    if (!(error instanceof PhalanxError)) throw error;
    return { status: 1, output: '', errors: `${printable(error.message.replace(/^loadCharacter: /, ''))}\n` };
  }
}
