import { spawnSync } from "node:child_process";

export const python = process.env.PYTHON ?? "python3";

/** Whether `$PYTHON` can import these modules. Tests against them are skipped where it cannot. */
export const pythonHas = (...modules: string[]) => spawnSync(python, ["-c", `import ${modules}`]).status === 0;
