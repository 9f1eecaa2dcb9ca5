import { isAbsolute } from 'node:path';
import { build } from 'rolldown';

/** Every command loads these, and Node takes far longer over their many small modules than over one. */
const INLINED = new Set([
  ...['commander', 'env-paths', 'is-safe-filename', 'eventsource-parser', 'zod', 'yaml', 'csv-parse/sync'],
  ...['fastest-levenshtein', 'json-p3', 'fflate', 'which', 'isexe', 'tinyglobby', 'fdir', 'picomatch'],
]);

/** Importing `node:process` sets up all three standard streams, which the global leaves until they are used. */
const globalProcess = {
  name: 'global-process',
  transform: {
    filter: { id: /env-paths/ },
    handler: (code) => ({ code: code.replace("import process from 'node:process';", ''), map: null }),
  },
};

/** Bundles workspace code for Node. Other third-party packages stay external. */
export function bundle(input, dir, plugins = []) {
  return build({
    input,
    platform: 'node',
    tsconfig: 'tsconfig.base.json',
    plugins: [globalProcess, ...plugins],
    external: (id) => !isAbsolute(id) && !/^([.\0]|@paddock\/|@oxc-project\/)/.test(id) && !INLINED.has(id),
    checks: { ineffectiveDynamicImport: false },
    output: { dir, chunkFileNames: 'chunks/[name]-[hash].js', sourcemap: true },
  });
}
