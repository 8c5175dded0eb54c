/** Files of a user's project that would stop toolkiln if its runtime heeded them. */
export const DISTURBING = {
  "deno.json": '{"imports": {"node:path": "./missing.ts"}, "nodeModulesDir": "auto", "lock": 3',
  "deno.lock": "not a lock file",
  "package.json": '{"type": "commonjs", "dependencies": {"ajv": "file:missing"}',
  "tsconfig.json": '{"compilerOptions": {"jsx": 7',
  ".npmrc": "registry=not a url\n",
  ".env": "TOOLKILN_HOME=.\nDENO_V8_FLAGS=--no-such-flag\n",
};
