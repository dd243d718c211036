import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { afterAll, inject, vi } from "vitest";

export const repository = resolve(import.meta.dirname, "../..");

/** Public data and sample files, which lie beside the checkout where they are available. */
export const shared = (...parts: string[]) => join(repository, "../shared", ...parts);
export const hasShared = existsSync(shared("formats"));

/** The path of a program, or undefined so that its tests are skipped. In CI, a missing program is a failure. */
export function findProgram(name: string) {
  const folders = [...(process.env.PATH ?? "").split(delimiter), "/usr/sbin"];
  const path = folders.map((folder) => join(folder, name)).find((candidate) => existsSync(candidate));
  if (!path && process.env.CI) throw new Error(`${name} must be installed in CI.`);
  return path;
}

/** An empty folder that is removed after the suite. Call it at the top of a file or of a `describe`. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "alloyscope-"));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A folder that the first test file to ask for it fills, while any others wait. Tests must not change it. */
export async function oncePerRun(name: string, fill: (folder: string) => Promise<unknown>) {
  const folder = join(inject("runFolder"), name);
  const outcome = `${folder}.outcome`;
  // Only the call that really makes the folder gets its path back.
  if (mkdirSync(folder, { recursive: true })) {
    const failure = await fill(folder).then(
      () => "",
      (error) => String(error?.stack ?? error),
    );
    writeFileSync(`${outcome}.partial`, failure);
    renameSync(`${outcome}.partial`, outcome);
  }
  const failure = await vi.waitFor(() => readFileSync(outcome, "utf8"), { timeout: 170_000, interval: 50 });
  if (failure) throw new Error(failure);
  return folder;
}
