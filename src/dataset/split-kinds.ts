import { groupBy, range } from "../base/lists.js";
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
type Place = "middle" | "end";

/** A recording needs a window for each side, and one between them. */
const FEWEST_WINDOWS_TO_CUT = 3;
/** A shorter run of one grade has no middle. */
const FEWEST_LAYERS_IN_A_RUN = 3;

/** The first and the end of the items to hold out, of `size` in a row. A single share leaves some on both sides. */
function evenRange(size: number, portion: Portion, place: Place): number[] {
  if ("fold" in portion)
    return [portion.fold, portion.fold + 1].map((edge) => Math.floor((edge * size) / portion.folds));
  const amount = clamp(Math.round(portion.share * size), 1, size - 1);
  const first = place === "middle" ? Math.ceil((size - amount) / 2) : size - amount;
  return [first, first + amount];
}

/** The same, where only items with a window count. The others go with the one before them. */
function heldOutRange(hasWindow: readonly boolean[], portion: Portion, place: Place): number[] {
  const counted = range(hasWindow.length).filter((index) => hasWindow[index]);
  const edges = [0, ...counted.slice(1), hasWindow.length];
  return evenRange(edges.length - 1, portion, place).map((edge) => edges[edge]);
}

function mark(sides: Sides, cells: readonly number[], side: number): void {
  for (const cell of cells) sides[cell] = side;
}

/** Holds out the same portion of each row of units. */
function holdOutUnits(cells: Cells, rows: readonly Unit[][], portion: Portion, place: Place): Sides {
  const sides = new Uint8Array(cells.all.length);
  for (const units of rows) {
    const hasWindow = units.map((unit) => unit.some((cell) => cells.isWindow(cell)));
    for (const unit of units.slice(...heldOutRange(hasWindow, portion, place))) mark(sides, unit, HELD_OUT);
  }
  return sides;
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

/** Holds out the middle of each run of layers of one grade, which is furthest from the blend at a change of powder. */
export function layerRuns(cells: Cells, fewest: number): Dealer | undefined {
  if (cells.all.some((cell) => cells.track(cell).layer === null)) return undefined;
  const layers = cells.by(layerKey);
  if (byGrade(cells, layers).some(({ length }) => length < fewest)) return undefined;
  const runs: Unit[][] = [];
  let below: Track | undefined;
  for (const layer of layers) {
    const track = cells.track(layer[0]);
    if (track.grade !== below?.grade || track.build !== below.build) runs.push([]);
    runs[runs.length - 1].push(layer);
    below = track;
  }
  const isLong = ({ length }: Unit[]): boolean => length >= FEWEST_LAYERS_IN_A_RUN;
  const rows = [...runs.filter(isLong), ...byGrade(cells, runs.filter((run) => !isLong(run)).flat())];
  return (portion) => holdOutUnits(cells, rows, portion, "middle");
}

/** Holds out a block of each recording. The gap beside it comes out of training, so folds still cover everything. */
export function blocks(cells: Cells, { gapped }: { gapped: boolean }): Dealer | undefined {
  const recordings = cells.by(({ source, grade }: Track) => `${source} ${grade}`);
  const canCut = (recording: Unit): boolean =>
    recording.filter((cell) => cells.isWindow(cell)).length >= (gapped ? FEWEST_WINDOWS_TO_CUT : 2);
  const long = recordings.filter(canCut);
  if (long.length === 0) return undefined;
  const short = byGrade(
    cells,
    recordings.filter((recording) => !canCut(recording)),
  );
  return (portion) => {
    const sides = holdOutUnits(cells, short, portion, "end");
    for (const recording of long) {
      // The paper's windows run up through the layers of a grade. A hundredth of them is a layer.
      const isLayered = cells.dataset.layout === "paper" && recording.length >= 10;
      const isWindow = recording.map((cell) => cells.isWindow(cell));
      const [first, end] = heldOutRange(isWindow, portion, isLayered ? "middle" : "end");
      const gap = gapped && end > first ? Math.ceil(recording.length / 100) : 0;
      mark(sides, recording.slice(Math.max(0, first - gap), end + gap), GAP);
      mark(sides, recording.slice(first, end), HELD_OUT);
    }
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
    for (const deck of decks) mark(sides, deck.slice(...evenRange(deck.length, portion, "end")), HELD_OUT);
    return sides;
  };
}
