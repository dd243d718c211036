import { InputError } from "../base/errors.js";
import { groupBy } from "../base/lists.js";
import { count, listOf } from "../base/wording.js";
import type { Locator } from "../plate/locate/locator.js";
import { offSpeeds } from "../plate/locate/speeds.js";
import { statedTogether } from "../plate/parameters.js";
import type { Piece } from "../signal/segment.js";
import type { Grade, Track } from "./dataset.js";
import type { LabellingHooks, PartLabels, TrackLabel } from "./listing.js";

/** Opens the name of a group that is a part. */
export const PART_GROUP = "part ";

/** What the plan gives a part in a layer, or why it has none. */
export type GradeIn = (part: string, layer: number) => Pick<Track, "grade" | "parameters"> | string;

const layerKey = ({ build, layer }: TrackLabel): string => `${layer} ${build}`;

/** Labels a plate's tracks by their parts. Those are known only once a layer is complete, so it relabels stored tracks. */
export class PartLabeller implements PartLabels {
  /** Each layer's pieces, by their first samples. */
  private readonly places = new Map<
    string,
    Map<number, Pick<Track, "parameters"> & { part: string | null; isOffSpeed: boolean }>
  >();
  private open: { key: string; layer: number; pieces: Piece[] } | undefined;
  private mismatch: string | undefined;

  /** `variesByPlace` says that the plan gives parts rows of their own. */
  constructor(
    private readonly locator: Locator,
    private readonly gradeIn: GradeIn,
    private readonly rate: number,
    private readonly variesByPlace: boolean,
  ) {}

  take({ track, start, length, path }: Piece, label: TrackLabel): void {
    const key = layerKey(label);
    if (this.open?.key !== key) this.endLayer();
    this.open ??= { key, layer: label.layer as number, pieces: [] };
    this.open.pieces.push({ track, start, length, path });
  }

  /** The tracks that have a grade. Where grade goes with place, each part is a group, so that it is held out whole. */
  label(tracks: readonly Track[], grades: readonly Grade[], { window, setAside, onWarning }: LabellingHooks): Track[] {
    this.endLayer();
    const labelled = tracks.flatMap((track) => {
      const { part = null, parameters, isOffSpeed } = this.places.get(layerKey(track))?.get(track.start) ?? {};
      const planned =
        part === null ? "it could not be assigned to one part or body" : this.gradeIn(part, track.layer as number);
      if (typeof planned !== "string" && !isOffSpeed)
        return { ...track, grade: planned.grade, parameters, group: PART_GROUP + part };
      setAside(typeof planned === "string" ? planned : "the laser did not run at the stated speed");
      return [];
    });
    if (this.mismatch && labelled.length === 0) throw new InputError(`No layer could be labelled. ${this.mismatch}`);
    if (this.mismatch) onWarning?.(`Layers that do not match were set aside. ${this.mismatch}`);

    const windows = labelled.filter(({ length }) => length >= window);
    const lonely = [...groupBy(windows, ({ grade }) => grade)]
      .filter(([, own]) => own.every(({ group }) => group === own[0].group))
      .map(([grade]) => grades[grade].label);
    if (this.variesByPlace && lonely.length > 0) {
      onWarning?.(
        `${count(lonely.length, "grade lies", "grades lie")} in one place only: ${listOf(lonely)}. A model may learn ` +
          "the place instead of the grade, and no held-out part can show it. Print each grade in two parts, far apart.",
      );
    }
    // Where there are several builds, those are held out instead.
    const isOneBuild = labelled.every(({ build }) => build === labelled[0].build);
    return this.variesByPlace && lonely.length === 0 && isOneBuild
      ? labelled
      : labelled.map((track) => ({ ...track, group: null }));
  }

  private endLayer(): void {
    if (!this.open) return;
    const { key, layer, pieces } = this.open;
    const located = this.locator.locate(layer, pieces);
    const { parts, mismatch } = located;
    const ofPlan = (part: string | null): Track["parameters"] => {
      const planned = part === null ? "" : this.gradeIn(part, layer);
      return typeof planned === "string" ? undefined : planned.parameters;
    };
    const stated = parts.map((part, at) => statedTogether(located.parameters?.[at], ofPlan(part)));
    const speeds = offSpeeds(pieces, located, stated, this.rate);
    const isMixed = (at: number): boolean => located.runs?.[at]?.some(({ body }) => body !== parts[at]) === true;
    if (mismatch) this.mismatch ??= `Layer ${layer}: ${mismatch}`;
    this.places.set(
      key,
      new Map(
        pieces.map(({ start }, at) => [
          start,
          { part: isMixed(at) ? null : parts[at], parameters: stated[at], isOffSpeed: speeds[at] !== undefined },
        ]),
      ),
    );
    this.open = undefined;
  }
}
