import { expect, test } from "vitest";
import { findProgram, scratchFolder } from "./support/environment.js";
import { followGuide } from "./support/guide.js";

const cwd = scratchFolder();

test.skipIf(!findProgram("openssl") || !findProgram("sh"))("the walk-through runs, and prints what it shows", () => {
  expect(followGuide("docs/walk-through.md", cwd)).toEqual({ exits: ["qualify exited with 3"], unprinted: [] });
});
