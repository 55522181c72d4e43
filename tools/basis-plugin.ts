import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import type { Plugin } from 'vite';

const FOLDER = join(import.meta.dirname, '../node_modules/three/examples/jsm/libs/basis');
const NOTICE =
  '/*! Basis Universal transcoder, (c) Binomial LLC, Apache License 2.0. Changed: it reads no files, and generates no code. */';

/** Calls a C++ function or method. `argTypes` has the result's type, then that of `this`, then the arguments'. */
const CALL_INTO_WASM = `function craftInvokerFunction(humanName, argTypes, classType, invoker, target) {
  const [resultType, thisType, ...types] = argTypes;
  const isMethod = thisType !== null && classType !== null;
  if (isMethod) types.unshift(thisType);
  return function (...args) {
    if (isMethod) args.unshift(this);
    const destructors = [];
    const result = invoker(target, ...types.map((type, at) => type.toWireType(destructors, args[at])));
    runDestructors(destructors);
    return resultType.isVoid ? undefined : resultType.fromWireType(result);
  };
}`;

/** Lets C++ call a JavaScript function (kind 0), constructor (1) or method (2). */
const CALL_OUT_OF_WASM = `var __emval_get_method_caller = (argCount, argTypes, kind) => {
  const [resultType, ...types] = emval_lookupTypes(argCount, argTypes);
  return emval_addMethodCaller((object, callee, destructorsRef, pointer) => {
    const args = types.map((type) => {
      const value = type.readValueFromPointer(pointer);
      pointer += type.argPackAdvance;
      return value;
    });
    const result = kind === 1 ? new callee(...args) : kind === 0 ? callee.apply(object, args) : callee.call(...args);
    return resultType.isVoid ? undefined : emval_returnValue(resultType, destructorsRef, result);
  });
};`;

/** Emscripten makes its bindings with `new Function`, which a content security policy forbids. Closures do the same. */
const EDITS: [RegExp, string][] = [
  [/function newFunc\(.*?return createNamedFunction\(humanName,invokerFn\)}/, CALL_INTO_WASM],
  [/var __emval_get_method_caller=.*?invokerFunction\)\)};/, CALL_OUT_OF_WASM],
  [/return function\(\){return Function}\(\)\("return this"\)\(\)/, ''],
  [/ENVIRONMENT_IS_NODE=typeof process.*?;/, 'ENVIRONMENT_IS_NODE=false;'],
  [/var fs=require\("fs"\);var nodePath=require\("path"\);scriptDirectory=__dirname\+"\/";/, ''],
  [/^ *if \(typeof __filename .*/m, ''],
  [/^if \(typeof exports [^]*/m, ''],
];

/**
 * Provides `virtual:basis-transcoder`: the build of Basis Universal that three.js ships, as an ES module that holds its
 * own WebAssembly. So no bundler has a file to find or copy.
 */
export function basisPlugin(): Plugin {
  const id = '\0basis-transcoder';
  return {
    name: 'phalanx-basis',
    enforce: 'pre',
    resolveId: (source) => (source === 'virtual:basis-transcoder' ? id : undefined),
    load(wanted) {
      if (wanted !== id) return undefined;
      let code = readFileSync(join(FOLDER, 'basis_transcoder.js'), 'utf8');
      for (const [pattern, replacement] of EDITS) {
        if (!pattern.test(code))
          this.error(`basis_transcoder.js no longer has ${pattern}. Update this plugin.`);
        code = code.replace(pattern, replacement);
      }
      // Base64 compresses badly, so the bytes are compressed first.
      const wasm = gzipSync(readFileSync(join(FOLDER, 'basis_transcoder.wasm')), { level: 9 }).toString(
        'base64',
      );
      return `${NOTICE}\n${code}\nexport const createBasis = BASIS;\nexport const WASM_GZIP_BASE64 = '${wasm}';`;
    },
  };
}
