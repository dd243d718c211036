import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";

const COMPILER_FLAGS = [
  ["-O3", "--noAssert", "--runtime", "stub", "--use", "abort=", "--disableWarning", "112"],
  ["--enable", "simd,relaxed-simd,threads"],
  ["--importMemory", "--noExportMemory", "--initialMemory", "1"],
].flat();
/** All kernels work in an `Arena`, but for those of the signal path's `Workbench`. */
const flagsOf = (name: string): string[] => (name === "signal" ? [] : ["--sharedMemory", "--maximumMemory", "65536"]);

/** Compiles each `kernels/NAME/index.ts` to `dist/kernels/NAME.wasm`, unless that is newer than every source. */
export async function buildKernels(): Promise<void> {
  const sources = readdirSync("kernels", { recursive: true, encoding: "utf8" }).map((name) => join("kernels", name));
  const lastEdit = Math.max(...[...sources, import.meta.filename].map((path) => statSync(path).mtimeMs));
  for (const name of readdirSync("kernels")) {
    const entry = `kernels/${name}/index.ts`;
    const output = `dist/kernels/${name}.wasm`;
    if (!existsSync(entry) || (existsSync(output) && statSync(output).mtimeMs > lastEdit)) continue;
    const compiler = await import("assemblyscript/asc");
    const { error } = await compiler.main([entry, "--outFile", output, ...COMPILER_FLAGS, ...flagsOf(name)], {
      stderr: process.stderr,
    });
    if (error) throw error;
  }
}
