import { groupBy } from "../base/lists.js";
import { Random } from "../base/random.js";
import { argmax, clamp, sum } from "../base/statistics.js";
import type { Track } from "./dataset.js";
import { type Cells, GAP, HELD_OUT, type Sides } from "./split-cells.js";
import { layerKey } from "./windows.js";

/** What to hold out: one share of the data, or one of several folds that together cover it. */
export type Portion = { share: number } | { fold: number; folds: number };

/** One way to split. */
export type Dealer = (portion: Portion) => Sides;

/** Cells that stay together, such as a layer. */
type Unit = number[];

/** A recording needs a window for each side, and one between them. */
const FEWEST_WINDOWS_TO_CUT = 3;

/** The first and the end of the items to hold out, of `size` in a row. A single share leaves some on both sides. */
function heldOutRange(size: number, portion: Portion, place: "middle" | "end"): [number, number] {
  if ("fold" in portion) {
    const { fold, folds } = portion;
    return [Math.floor((fold * size) / folds), Math.floor(((fold + 1) * size) / folds)];
  }
  const amount = clamp(Math.round(portion.share * size), 1, size - 1);
  const first = place === "middle" ? Math.ceil((size - amount) / 2) : size - amount;
  return [first, first + amount];
}

function mark(sides: Sides, cells: readonly number[], side: number): void {
  for (const cell of cells) sides[cell] = side;
}

function holdOutUnits(sides: Sides, units: readonly Unit[], portion: Portion, place: "middle" | "end"): void {
  for (const unit of units.slice(...heldOutRange(units.length, portion, place))) mark(sides, unit, HELD_OUT);
}

/** Units of one grade each, as a list a grade. */
function byGrade(cells: Cells, units: readonly Unit[]): Unit[][] {
  return [...groupBy(units, ([cell]) => cells.track(cell).grade).values()];
}

function windowsByGrade(cells: Cells, unit: Unit): Map<number, number> {
  const windows = new Map<number, number>();
  for (const cell of unit) {
    const { grade } = cells.track(cell);
    if (cells.isWindow(cell)) windows.set(grade, (windows.get(grade) ?? 0) + 1);
  }
  return windows;
}

/**
 * Holds out whole units, which may each have several grades, if every grade has `fewest` of them. From the largest
 * unit down, each goes to the part that lacks its grades, or else to the one that is furthest below its share of them.
 */
export function wholeUnits(cells: Cells, units: Unit[], fewest: number, seed: number): Dealer | undefined {
  const { grades } = cells.dataset;
  const sized = new Random(seed).shuffle(units).map((unit) => {
    const windows = [...windowsByGrade(cells, unit)];
    // Coarse, so that the seed orders units of about one size.
    return { unit, windows, size: Math.round(Math.log(1 + sum(windows.map(([, amount]) => amount)))) };
  });
  sized.sort((a, b) => b.windows.length - a.windows.length || b.size - a.size);
  const totals = windowsByGrade(cells, cells.all);
  const holders = groupBy(
    sized.flatMap(({ windows }) => windows),
    ([grade]) => grade,
  );
  if ([...holders.values()].some(({ length }) => length < fewest)) return undefined;

  return (portion) => {
    const shares =
      "fold" in portion ? Array(portion.folds).fill(1 / portion.folds) : [1 - portion.share, portion.share];
    const parts = shares.map((share: number) => ({ share, windows: grades.map(() => 0) }));
    const sides = new Uint8Array(cells.all.length);
    for (const { unit, windows } of sized) {
      const needs = parts.map(({ share, windows: held }) => {
        const need = ([grade, amount]: [number, number]): number =>
          (held[grade] === 0 ? 1e6 : 0) - (held[grade] + amount / 2) / (share * (totals.get(grade) ?? 1));
        return sum(windows.map(need));
      });
      const part = argmax(needs);
      for (const [grade, amount] of windows) parts[part].windows[grade] += amount;
      if (part === ("fold" in portion ? portion.fold : 1)) mark(sides, unit, HELD_OUT);
    }
    return sides;
  };
}

/** Holds out a run of each grade's layers. The middle is furthest from the blend at a change of powder. */
export function layerRuns(cells: Cells, fewest: number): Dealer | undefined {
  if (cells.all.some((cell) => cells.track(cell).layer === null)) return undefined;
  const runs = byGrade(cells, cells.by(layerKey));
  if (runs.some(({ length }) => length < fewest)) return undefined;
  return (portion) => {
    const sides = new Uint8Array(cells.all.length);
    for (const layers of runs) holdOutUnits(sides, layers, portion, "middle");
    return sides;
  };
}

/** Holds out a block of each recording. The gap beside it comes out of training, so folds still cover everything. */
export function blocks(cells: Cells, { gapped }: { gapped: boolean }): Dealer | undefined {
  const recordings = cells.by(({ source, grade }: Track) => `${source} ${grade}`);
  const canCut = ({ length }: Unit): boolean => length >= (gapped ? FEWEST_WINDOWS_TO_CUT : 2);
  const long = recordings.filter(canCut);
  if (long.length === 0) return undefined;
  const short = byGrade(
    cells,
    recordings.filter((recording) => !canCut(recording)),
  );
  return (portion) => {
    const sides = new Uint8Array(cells.all.length);
    for (const recording of long) {
      // The paper's windows run up through the layers of a grade. A hundredth of them is a layer.
      const isLayered = cells.dataset.layout === "paper" && recording.length >= 10;
      const [first, end] = heldOutRange(recording.length, portion, isLayered ? "middle" : "end");
      const gap = gapped && end > first ? Math.ceil(recording.length / 100) : 0;
      mark(sides, recording.slice(Math.max(0, first - gap), end + gap), GAP);
      mark(sides, recording.slice(first, end), HELD_OUT);
    }
    for (const whole of short) holdOutUnits(sides, whole, portion, "end");
    return sides;
  };
}

/** Holds out single windows at random, the same share of each grade. */
export function randomWindows(cells: Cells, seed: number): Dealer {
  const random = new Random(seed);
  const strata = groupBy(cells.all, (cell) => 2 * cells.track(cell).grade + Number(cells.isWindow(cell)));
  const decks = [...strata.values()].map((stratum) => random.shuffle(stratum));
  return (portion) => {
    const sides = new Uint8Array(cells.all.length);
    for (const deck of decks) mark(sides, deck.slice(...heldOutRange(deck.length, portion, "end")), HELD_OUT);
    return sides;
  };
}
