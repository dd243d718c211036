import { InputError } from "../base/errors.js";
import { groupBy } from "../base/lists.js";
import { spellingKey } from "../base/read-table.js";
import { listOf } from "../base/wording.js";
import type { Opener } from "../signal/open-for-rig.js";
import type { Rig } from "../signal/rig.js";
import type { Piece } from "../signal/segment.js";
import type { Grade, Track } from "./dataset.js";
import type { Interval } from "./times-in-manifest.js";

/** What is known of a track before it is read. */
export type TrackLabel = Pick<Track, "grade" | "build" | "layer" | "group" | "parameters">;

/** A label for all of a recording, or for an interval of it. */
export interface Labelling {
  label: TrackLabel;
  interval?: Interval;
}

/** A recording with its labels, or a continuous one with a label for each layer: null where it is not trained on. */
export type ListedRecording = Pick<LabelledFile, "file" | "open"> & ({ labels: Labelling[] } | PlannedLayers);

export interface PlannedLayers {
  firstLayer: number;
  layers: (TrackLabel | null)[];
}

/** Something that did not go into the data set. */
export interface SetAside {
  what: "window" | "track" | "layer" | "recording";
  count: number;
  reason: string;
}

/** The recordings to prepare, in the order in which they were made. */
export interface Listing {
  grades: Grade[];
  /** Of the values, where a header gives it. */
  unit?: string;
  recordings: ListedRecording[];
  setAside: SetAside[];
  /** On a plate, the labels say only the layer, and this gives each track the grade of its part. */
  byPart?: (rig: Rig) => PartLabels;
}

export interface PartLabels {
  take(piece: Piece, label: TrackLabel): void;
  label(tracks: readonly Track[], grades: readonly Grade[], hooks: LabellingHooks): Track[];
}

export interface LabellingHooks {
  window: number;
  setAside(reason: string): void;
  onWarning?: (message: string) => void;
}

/** A recording as a manifest, a folder or a plan gives it. */
export interface LabelledFile extends Grade, Omit<TrackLabel, "grade"> {
  file: string;
  interval?: Interval;
  /** Given where it is one track in a file of many. */
  open?: Opener;
}

export const naturalOrder: (a: string, b: string) => number = (a, b) => {
  const padded = (text: string): string => text.toLowerCase().replace(/\d+/g, (digits) => digits.padStart(20, "0"));
  return Number(padded(a) > padded(b)) - Number(padded(a) < padded(b));
};

/** Gives every spelling of a name, by letter case and spaces, as the first that it was shown. */
export function oneSpelling(): (typed: string) => string {
  const spellings = new Map<string, string>();
  return (typed) => {
    const key = spellingKey(typed);
    if (!spellings.has(key)) spellings.set(key, typed.trim().replace(/\s+/g, " "));
    return spellings.get(key) as string;
  };
}

/** 20 for "20", "20,0", "2.00E+01", "20%" and "20 wt %". "2E12", with no sign, is an alloy. */
function numberIn(label: string): number | null {
  const digits = /^([+-]?\d+(?:[.,]\d+)?(?:e[+-]\d\d?)?)(?:(?:wt|at|vol)\.?-?%?|%)?$/.exec(
    spellingKey(label.normalize("NFKC")),
  )?.[1];
  return digits === undefined ? null : Number(digits.replace(",", "."));
}

function gradeOf(source: string, spellings: readonly Grade[], spell: (typed: string) => string): Grade {
  const label = spell(spellings[0].label);
  const values = [...new Set(spellings.flatMap(({ value }) => value ?? []))];
  if (values.length > 1) {
    throw new InputError(`${source} gives ${label} the values ${listOf(values)}.\nGive each label one value.`);
  }
  const stated = [...new Set(spellings.flatMap(({ uncertainty }) => uncertainty ?? []))];
  return { label, value: values[0] ?? numberIn(label), ...(stated.length > 0 && { uncertainty: Math.max(...stated) }) };
}

/** The grades among `typed`, in their order, and the index of each one's grade. `source` is named in messages. */
export function gradesOf(source: string, typed: readonly Grade[]): { grades: Grade[]; indices: number[] } {
  const keys = typed.map(({ label }) => numberIn(label) ?? spellingKey(label));
  const spell = oneSpelling();
  const found = [...groupBy(typed.keys(), (index) => keys[index])].map(([key, members]) => {
    const spellings = members.map((index) => typed[index]);
    return { key, grade: gradeOf(source, spellings, spell) };
  });
  const unnumbered = found.filter(({ grade }) => grade.value === null).map(({ grade }) => grade.label);
  if (unnumbered.length > 0) {
    if (typed.some(({ value }) => value !== null)) {
      throw new InputError(`${source} gives no value for ${listOf(unnumbered)}.\nGive every label a value, or none.`);
    }
    for (const { grade } of found) grade.value = null;
  }
  found.sort(({ grade: a }, { grade: b }) => (a.value ?? 0) - (b.value ?? 0) || naturalOrder(a.label, b.label));
  const places = new Map(found.map(({ key }, place) => [key, place]));
  return { grades: found.map(({ grade }) => grade), indices: keys.map((key) => places.get(key) as number) };
}

/** What spreadsheets and scripts write where a value is missing. As a label, it would become a class of its own. */
export const NO_VALUE: RegExp = /^(#?n\/a|<na>|nan|null|#name\?|#[a-z/0]+!|)$/i;

/**
 * Tells which of these labels are real. As in scikit-learn, −1 means "unlabelled", unless it is one of the two classes
 * −1 and 1, or other labels are negative too.
 */
export function labelledAmong(labels: readonly string[]): (label: string) => boolean {
  const isGiven = (label: string): boolean => !NO_VALUE.test(label.trim());
  const numberOf = (label: string): number | null => numberIn(label.replace("−", "-"));
  const others = [...new Set(labels)]
    .filter(isGiven)
    .map(numberOf)
    .filter((number) => number !== -1);
  const isGrade = others.every((number) => number === 1) || others.some((number) => Number(number) < 0);
  return (label) => isGiven(label) && (isGrade || numberOf(label) !== -1);
}

/** Why something whose label is not real is set aside. */
export function withoutLabel(label: string): string {
  return NO_VALUE.test(label.trim()) ? "the label is missing" : "the label is -1, which means unlabelled";
}

/** Settles the grades, and puts each build's recordings in the order of their layers. */
export function listingOf(source: string, entries: readonly LabelledFile[]): Listing {
  const byLayer = (a: LabelledFile, b: LabelledFile): number => (a.layer ?? -1) - (b.layer ?? -1);
  const isLabelled = labelledAmong(entries.map(({ label }) => label));
  const kept = entries.filter(({ label }) => isLabelled(label));
  if (kept.length === 0) throw new InputError(`${source} gives no recording a label.`);
  const ordered = [...groupBy(kept, ({ build }) => build).values()].flatMap((build) => build.sort(byLayer));
  const { grades, indices } = gradesOf(source, ordered);
  const rowsByRecording = groupBy(ordered.keys(), (row) => ordered[row].open ?? ordered[row].file);
  const recordings = [...rowsByRecording.values()].map((rows): ListedRecording => {
    const { file, open } = ordered[rows[0]];
    const labels = rows.map((row): Labelling => {
      const { build, layer, group, parameters, interval } = ordered[row];
      return { label: { grade: indices[row], build, layer, group, parameters }, interval };
    });
    return { file, open, labels };
  });
  const setAside = entries.flatMap(({ label }): SetAside[] =>
    isLabelled(label) ? [] : [{ what: "recording", count: 1, reason: withoutLabel(label) }],
  );
  return { grades, recordings, setAside };
}
