// Vitest's global setup: an empty folder that the workers of one run share.
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestProject } from "vitest/node";

declare module "vitest" {
  interface ProvidedContext {
    runFolder: string;
  }
}

export default function setUp(project: TestProject) {
  const folder = mkdtempSync(join(tmpdir(), "alloyscope-run-"));
  const remove = () => rmSync(folder, { recursive: true, force: true });
  // Sign-outs are kept here, and not in the home folder.
  process.env.XDG_STATE_HOME = folder;
  project.provide("runFolder", folder);
  project.onTestsRerun(() => {
    remove();
    mkdirSync(folder);
  });
  return remove;
}
