// Keeps `groundSpeed()` up to date for a graph's conditions. This file is part of graph-code.ts.
import { GROUND_SPEED, groundSpeedConditions, speedThresholds } from '../../graph/ground-speed.js';
import { GRAPH_LIMITS } from '../../graph/limits.js';
import { allNodes } from '../../graph/node-inputs.js';
import { HEAD } from '../../graph/runtime/character-state.js';
import type { GraphProgram } from '../../graph/runtime/program.js';
import type { StateEditor } from '../commands/state-editor.js';
import type { Mover } from './mover.js';

/** The stored speed is rewritten, and the graph evaluated, only when some condition could come out differently. */
export function watchGroundSpeed(editor: StateEditor, program: GraphProgram, mover: Mover): void {
  const conditions = groundSpeedConditions(allNodes({ node: program.graph!.root, path: '' }));
  const thresholds = Float64Array.from(new Set(conditions.flatMap(speedThresholds)));
  if (thresholds.length === 0) return;
  const offset = HEAD.size + program.parameters.get(GROUND_SPEED)!.index;
  const { table } = mover;
  mover.watchSpeeds = (slots) => {
    for (let i = 0; i < slots.length; i++) {
      const x = table.velocity(slots[i], 0);
      const z = table.velocity(slots[i], 2);
      const speed = Math.min(Math.sqrt(x * x + z * z), GRAPH_LIMITS.number);
      const stored = editor.evaluator.read(slots[i], offset);
      let hasCrossed = false;
      // No speed is on the same side of a threshold of NaN as another.
      for (let k = 0; k < thresholds.length; k++)
        hasCrossed ||= Math.sign(speed - thresholds[k]) !== Math.sign(stored - thresholds[k]);
      if (hasCrossed) editor.setNumber(slots[i], offset, speed);
    }
  };
}
