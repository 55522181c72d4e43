// Run it to write schema/graph.schema.json, after a change to src/graph/graph-schema.ts.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { toJsonSchema } from '@valibot/to-json-schema';
import * as v from 'valibot';
import { graphSchemas } from '../src/graph/graph-schema.js';

export const SCHEMA_PATH = fileURLToPath(new URL('../schema/graph.schema.json', import.meta.url));

export function graphJsonSchema(): object {
  const { graph, nodes, parts } = graphSchemas(v.lazy((): v.GenericSchema => node));
  const node: v.GenericSchema = v.union(Object.values(nodes));
  return {
    title: 'A Phalanx animation graph',
    ...toJsonSchema(graph, { definitions: { node, ...nodes, ...parts } }),
  };
}

if (process.argv[1] === fileURLToPath(import.meta.url))
  writeFileSync(SCHEMA_PATH, `${JSON.stringify(graphJsonSchema(), null, 2)}\n`);
