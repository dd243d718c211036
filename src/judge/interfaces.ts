import { sum } from "../base/statistics.js";
import { layerRange } from "../plate/plan.js";
import type { InterfaceObservation, Profile } from "../verdict/observation.js";
import type { Interface } from "../verdict/qualification.js";
import type { Doubt } from "../verdict/verdict.js";
import type { Rarity } from "./budget.js";
import { type FoundInterface, findInterface, type Length, together } from "./interface-profile.js";
import { Z_95 } from "./normal.js";
import { INTERFACES, LIMITS } from "./priors.js";

/** A layer is looked at alone, and with those before it. */
const SPANS = [1, 4, LIMITS.wait];

const millimetres = (length: number): number => Math.round(100 * length) / 100 + 0;

interface Seen {
  bodies: InterfaceObservation["bodies"];
  recent: InterfaceObservation[];
  layers: number[];
  all: Profile;
  slices: number;
}

function intrudes({ value, deviation }: Length, deviations: number): boolean {
  return value - deviations * deviation > INTERFACES.intrusion;
}

/** Follows where the bodies of a build's parts really meet. */
export class Interfaces {
  private readonly seen = new Map<string, Seen>();

  /** `width` is that of the strip in which an interface may lie, in mm. */
  constructor(private readonly width: number) {}

  /** Where it lies in one layer, for the map. */
  offsetIn(profile: Profile): number | undefined {
    const found = findInterface(profile, this.width);
    return found && millimetres(found.offset.value);
  }

  /** What the next layer's interface holds against the bodies that the other's powder has entered. It changes nothing. */
  doubtsOn(layer: number, { bodies, profile }: InterfaceObservation, rarity: Rarity): { body: string; doubt: Doubt }[] {
    const { recent = [], layers = [] } = this.seen.get(bodies.join("\n")) ?? {};
    const found = SPANS.map((span) => {
      const earlier = recent.slice(Math.max(recent.length + 1 - span, 0));
      const from = layers[layers.length - earlier.length] ?? layer;
      return { from, fit: findInterface(together([...earlier.map((one) => one.profile), profile]), this.width) };
    });
    return bodies.flatMap((body, side) => {
      // Earlier layers only confirm what this one shows.
      const isShown = found[0].fit === undefined || intrudes(found[0].fit.intrusions[side], 0);
      const sure = found.find(({ fit }) => fit && intrudes(fit.intrusions[side], rarity.deviations));
      if (!isShown || !sure?.fit) return [];
      const reason = `${this.intrusionInWords(bodies, sure.fit, side)} This shows in ${layerRange(sure.from, layer)}.`;
      return { body, doubt: { cause: "part-off-plan", reason } };
    });
  }

  add(layer: number, observed: InterfaceObservation): void {
    const { bodies, profile } = observed;
    const { recent = [], layers = [], all = together([]), slices = 0 } = this.seen.get(bodies.join("\n")) ?? {};
    this.seen.set(bodies.join("\n"), {
      bodies,
      recent: [...recent, observed].slice(1 - LIMITS.wait),
      layers: [...layers, layer].slice(1 - LIMITS.wait),
      all: together([all, profile]),
      slices: slices + observed.slices,
    });
  }

  /** Over the whole build. */
  summary(rarityOf: (body: string) => Rarity): Interface[] {
    return [...this.seen.values()].map(({ bodies, all, slices }): Interface => {
      const { width } = this;
      const [name, found] = [`The interface of ${bodies[0]} and ${bodies[1]}`, findInterface(all, width)];
      // So little contact is below any detection limit.
      const isSlight = slices < INTERFACES.fewestSlices;
      if (!found) {
        const why =
          sum(all.counts) < slices / 2
            ? "the composition beside it was not measured"
            : "no clear step in composition lies near it";
        const message = `${name} was not located, as ${isSlight ? "they hardly touch" : why}.`;
        return { bodies, offset: null, interval: null, width, isInPlace: isSlight, message };
      }
      const { value, deviation } = found.offset;
      const [offset, low, high] = [0, -1, 1].map((side) => millimetres(value + side * Z_95 * deviation));
      const entered = found.intrusions.findIndex((depth) => intrudes(depth, rarityOf(bodies[0]).deviations));
      const isOff = Math.abs(value) - (isSlight ? Z_95 * deviation : 0) > width / 2;
      const isVague = !isSlight && Math.max(-low, high) > width / 2 + INTERFACES.leeway;
      const finding = isOff
        ? `That is outside the strip of ${width} mm that is allowed for it.`
        : entered >= 0
          ? this.intrusionInWords(bodies, found, entered)
          : isVague && `That is too uncertain to show that it keeps to the allowed strip of ${width} mm.`;
      const [towards, distance, from, to] =
        offset < 0 ? [bodies[0], -offset, -high, -low] : [bodies[1], offset, low, high];
      const place = `${name} lies ${distance} mm (95 % interval ${from} to ${to}) from its planned place, towards ${towards}.`;
      const message = `${place} ${finding || `The strip of ${width} mm along it may hold anything between the two, and is not judged.`}`;
      return { bodies, offset, interval: [low, high], width, isInPlace: !finding, message };
    });
  }

  private intrusionInWords(bodies: Seen["bodies"], { intrusions }: FoundInterface, side: number): string {
    const depth = (intrusions[side].value + this.width / 2).toFixed(1);
    return `The powder of ${bodies[1 - side]} reaches about ${depth} mm into ${bodies[side]}, where ${millimetres(this.width / 2)} mm is allowed.`;
  }
}
