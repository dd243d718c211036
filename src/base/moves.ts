import { copyFileSync, linkSync, lstatSync, renameSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { partialIn } from "./output-lock.js";

/** A file's present path and its new one. Without the first, what lies at the second is removed. */
export type Move = [from: string | null, to: string];

/** Gives a second name to a file that is about to be replaced. */
function keep(path: string): string {
  const kept = partialIn(dirname(path));
  try {
    linkSync(path, kept);
  } catch {
    // FAT and some shares have no links.
    copyFileSync(path, kept);
  }
  return kept;
}

/** Makes all the moves or, if one fails, as it does on Windows while a program holds a file open, none. */
export function moveTogether(moves: readonly Move[]): void {
  const [undoing, spare] = [[] as (() => void)[], [] as string[]];
  try {
    for (const [from, to] of moves) {
      const kept = lstatSync(to, { throwIfNoEntry: false }) && keep(to);
      if (kept) spare.push(kept);
      if (from === null) rmSync(to, { force: true });
      else renameSync(from, to);
      undoing.unshift(() => {
        if (from !== null) renameSync(to, from);
        if (kept) renameSync(kept, to);
      });
    }
  } catch (error) {
    for (const undo of undoing) undo();
    throw error;
  } finally {
    for (const kept of spare) rmSync(kept, { force: true });
  }
}
