import { Alignment } from "../match/alignment.js";
import { type Hypothesis, SURE } from "../match/hypothesis.js";
import type { Machine } from "../match/machine.js";
import { lookAlikes, type Strokes } from "../match/strokes.js";
import { QUANTITIES } from "../parameters.js";
import type { Followed, Follower } from "./locator.js";

/** After so many tracks that fit badly, or so many that stay in doubt, the rest of the layer is not named. */
const MOST = { misfits: 2, waiting: 500 };
/** So many tracks in a row must fit before any is named. */
const PROOF = 6;

/** Names a layer's parts while it is printed, a track or a few behind, once every likely explanation agrees. */
export function followScan(strokes: Strokes, machine: Machine): Follower {
  const alignment = new Alignment(strokes, machine, { scatter: machine.scatter, order: machine.order });
  const unnamed = new Set(machine.reorders ? lookAlikes(strokes, machine.scatter).flat() : []);
  const partOf = ({ stroke, visit }: Hypothesis): Followed => {
    const section = stroke >= 0 && visit ? strokes.sections[visit.section] : null;
    return section && unnamed.has(section.part) ? null : section;
  };
  const isAlike = (one: Followed, other: Followed): boolean =>
    one?.part === other?.part && QUANTITIES.every((name) => one?.parameters?.[name] === other?.parameters?.[name]);
  const durations: number[] = [];
  /** How many pieces each track has that is not yet named. The last is still being printed. */
  let waiting: number[] = [];
  let current = -1;
  let [misfits, fitting] = [0, 0];
  let isLost = !machine.isProven;

  return ({ track, length }) => {
    if (isLost) return [null];
    if (track === current) {
      durations[durations.length - 1] += length;
      waiting[waiting.length - 1]++;
      return [];
    }
    let named: Followed[] = [];
    if (current >= 0) {
      const before = alignment.beam[0].cost;
      alignment.push(durations, durations.length - 1);
      const [best] = alignment.beam;
      const usual = Math.log(durations[durations.length - 1] * machine.scatter + machine.shortest);
      const fits = best.cost - before < usual + SURE;
      [misfits, fitting] = fits ? [misfits, fitting + 1] : [misfits + 1, 0];
      isLost = misfits > MOST.misfits + durations.length / 1000 || waiting.length > MOST.waiting;
      if (isLost) return [...waiting, 1].flatMap((pieces) => Array(pieces).fill(null));
      if (
        fitting >= PROOF &&
        alignment.beam.every((other) => other.cost >= best.cost + SURE || isAlike(partOf(other), partOf(best)))
      ) {
        for (let [step, at] = [best, waiting.length - 1]; at >= 0; [step, at] = [step.parent as Hypothesis, at - 1])
          named = [...Array(waiting[at]).fill(partOf(step)), ...named];
        waiting = [];
      }
    }
    current = track;
    durations.push(length);
    waiting.push(1);
    return named;
  };
}
