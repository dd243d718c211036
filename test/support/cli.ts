import { execFile } from "node:child_process";
import { join } from "node:path";
import { repository } from "./environment.js";

export const cliPath = join(repository, "dist/cli.js");

/** Runs the built CLI in `cwd`. */
export function runCli(cwd: string, ...args: string[]) {
  return new Promise<{ code: number | null; stdout: string; stderr: string }>((resolve) => {
    const child = execFile(process.execPath, [cliPath, ...args], { cwd, maxBuffer: 2 ** 28 }, (_, stdout, stderr) =>
      resolve({ code: child.exitCode, stdout, stderr }),
    );
  });
}

/** Runs a command that must succeed, and parses its `--json` result. */
export async function cliJson(cwd: string, ...args: string[]) {
  const { code, stdout, stderr } = await runCli(cwd, ...args, "--json");
  if (code !== 0) throw new Error(`alloyscope ${args.join(" ")} ended with ${code}:\n${stderr}`);
  return JSON.parse(stdout);
}
