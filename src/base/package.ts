import { createRequire } from "node:module";

const require = createRequire(import.meta.url);

export const VERSION: string = require("#package/package.json").version;

/** The path of something that the build put in `dist/`, such as `workers/network.js`, from source and bundle alike. */
export function builtFile(name: string): string {
  return require.resolve(`#package/dist/${name}`);
}
