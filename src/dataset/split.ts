import { checkNumber } from "../base/check-number.js";
import { InputError } from "../base/errors.js";
import { groupBy, range } from "../base/lists.js";
import { median } from "../base/statistics.js";
import { listOf } from "../base/wording.js";
import type { Dataset, Span, Track } from "./dataset.js";
import { PART_GROUP } from "./part-labeller.js";
import { Cells, HELD_OUT, TRAIN } from "./split-cells.js";
import { blocks, type Dealer, layerRuns, type Portion, randomWindows, wholeUnits } from "./split-kinds.js";
import { layerKey, wholeTracks } from "./windows.js";

const SPLIT_MODES = ["auto", "random", "none"] as const;
export type SplitMode = (typeof SPLIT_MODES)[number];
export type SplitKind = "builds" | "layers" | "groups" | "recordings" | "blocks" | "random";

export interface Split {
  /** What is held out. Only the mode "none" holds out nothing. */
  kind: SplitKind | "none";
  /** The same in a sentence, with what a score on it cannot tell. */
  method: string;
  /** Spans are as long as they can be, so a crop from anywhere inside one never touches the other side. */
  train: Span[];
  heldOut: Span[];
}

interface SplitOptions {
  mode?: SplitMode;
  seed?: number;
  /** The training part of an earlier split, to split again for validation or calibration. */
  within?: readonly Span[];
}

export const NO_SPLIT = { kind: "none", method: "Nothing was held out." } as const;

const MOST_FOLDS = 100;

const WHAT_IS_HELD_OUT: Record<SplitKind, string> = {
  builds: "Whole builds were held out.",
  groups: "Whole groups of the manifest were held out.",
  layers: "A contiguous run of each grade's layers was held out.",
  recordings: "Whole recordings were held out.",
  blocks: "A block of each recording was held out, with a gap beside it.",
  random: "Single windows were held out at random. Their neighbours were trained on, so the score is optimistic.",
};

/** The kinds of split that the data may allow, from the most honest down. */
function* candidates(cells: Cells, options: SplitOptions): Generator<[SplitKind, Dealer | undefined]> {
  const { mode, seed = 0, within } = options;
  if (mode === "random") return yield ["random", randomWindows(cells, seed)];
  // Copies of one file are one recording.
  const recordingKey = ({ source }: Track): string => cells.dataset.sources[source].sha256;
  const groupKey = (track: Track): string =>
    track.group !== null ? `group ${track.group}` : track.layer !== null ? layerKey(track) : recordingKey(track);

  const hasGroups = cells.all.some((cell) => cells.track(cell).group !== null);
  const groups = hasGroups ? cells.by(groupKey) : [];
  const inOneBuild = (group: number[]): boolean =>
    group.every((cell) => cells.track(cell).build === cells.track(group[0]).build);
  const builds = cells.by(({ build }) => build);
  if (builds.length > 1 && groups.every(inOneBuild)) yield ["builds", wholeUnits(cells, builds, 2, seed)];
  if (hasGroups) {
    yield ["groups", wholeUnits(cells, groups, 2, seed)];
    // A reported score never splits a group. What only steers training may have to.
    if (!within) return;
  }
  for (const fewest of [3, 2]) {
    yield ["layers", layerRuns(cells, fewest)];
    yield ["recordings", wholeUnits(cells, cells.by(recordingKey), fewest, seed)];
    if (fewest === 3) yield ["blocks", blocks(cells, { gapped: true })];
  }
  if (within) yield ["blocks", blocks(cells, { gapped: false })];
}

function describe(kind: SplitKind, { tracks }: Dataset): string {
  if (kind === "builds") return WHAT_IS_HELD_OUT.builds;
  if (kind === "groups" && tracks.every(({ group }) => group?.startsWith(PART_GROUP)))
    return "Whole parts of one plate were held out. A score from one plate cannot tell how builds differ.";
  const caveat = tracks.some(({ build }) => build !== tracks[0].build)
    ? "No whole build was held out, so the score may reflect the height in the build as well as the composition."
    : "With one build, the score may reflect the height in the build as well as the composition.";
  return `${WHAT_IS_HELD_OUT[kind]} ${caveat}`;
}

/** Names the grades that stand in the way of every split. */
function tooFewError(cells: Cells, { mode, within }: SplitOptions): InputError {
  const { path, grades } = cells.dataset;
  const groupsMatter = mode !== "random" && !within && cells.all.some((cell) => cells.track(cell).group !== null);
  const sizes = cells
    .by(({ grade }) => grade)
    .map((members) => {
      const windows = members.filter((cell) => cells.isWindow(cell));
      const size = new Set(windows.map((cell) => (groupsMatter && cells.track(cell).group) || cell)).size;
      return { label: grades[cells.track(members[0]).grade].label, size };
    });
  const fewest = Math.min(...sizes.map(({ size }) => size));
  const rare = listOf(sizes.filter(({ size }) => size === fewest).map(({ label }) => label));
  return new InputError(
    `${path} has too few ${groupsMatter ? "groups" : "windows"} of ${rare} (${fewest}${within ? " in training" : ""}) ` +
      "to have every grade both trained on and held out.\n" +
      `Add recordings, ${groupsMatter ? "prepare without the group column" : "prepare with a shorter window"}, ` +
      "or train on everything with --split none.",
  );
}

/** The best kind of split under which one of the `choices` has every grade on both sides of each of its portions. */
function bestSplits(dataset: Dataset, options: SplitOptions, choices: readonly Portion[][], least: number): Split[] {
  const cells = new Cells(dataset, options.within ?? wholeTracks(dataset), least);
  for (const [kind, deal] of candidates(cells, options)) {
    if (!deal) continue;
    const portions = choices.find((choice) => choice.every((portion) => cells.hasEveryGradeOnBothSides(deal(portion))));
    if (!portions) continue;
    const method = describe(kind, dataset);
    return portions
      .map(deal)
      .map((sides) => ({ kind, method, train: cells.spansOn(TRAIN, sides), heldOut: cells.spansOn(HELD_OUT, sides) }));
  }
  if (options.mode === "none") return [];
  throw tooFewError(cells, options);
}

function checkMode(mode: SplitMode = "auto"): void {
  if (!SPLIT_MODES.includes(mode)) throw new InputError(`--split is "${mode}".\nUse one of ${SPLIT_MODES.join(", ")}.`);
}

/** Holds out about `share` of each grade, in the largest pieces that leave every grade on both sides. */
export function splitDataset(dataset: Dataset, options: SplitOptions & { share?: number } = {}): Split {
  const { mode, share = 0.2, within } = options;
  checkMode(mode);
  if (mode === "none") return { ...NO_SPLIT, train: within ? [...within] : wholeTracks(dataset), heldOut: [] };
  if (!(share > 0 && share < 1))
    throw new InputError(`The share to hold out is ${share}, but it must lie between 0 and 1.`);
  return bestSplits(dataset, options, [[{ share }]], dataset.rig.window)[0];
}

/**
 * Splits by the same rules into folds, whose held-out parts cover everything once. There are fewer than `count` where
 * a grade has fewer builds, layers or recordings. The mode "none" acts as "auto", but where the data are too few
 * it gives no folds instead of an error.
 */
export function foldsOf(dataset: Dataset, options: SplitOptions & { count?: number } = {}): Split[] {
  const { mode, count = 5 } = options;
  checkMode(mode);
  checkNumber("The number of folds", count, { least: 2, most: MOST_FOLDS, whole: true });
  const choices = range(count - 1).map((fewer) => range(count - fewer).map((fold) => ({ fold, folds: count - fewer })));
  const { tracks, rig } = dataset;
  // Where most tracks of a grade are shorter than a window, every track counts as one.
  const areShort = [...groupBy(tracks, ({ grade }) => grade).values()].some(
    (own) => median(own.map(({ length }) => length)) < rig.window,
  );
  return bestSplits(dataset, options, choices, areShort ? 1 : rig.window);
}
