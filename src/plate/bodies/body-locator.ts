import { groupBy } from "../../base/lists.js";
import { sum } from "../../base/statistics.js";
import type { Piece } from "../../signal/segment.js";
import type { Follower, Located, Locator, Run } from "../locate/locator.js";
import { type Rectangle, rectangleAt } from "../locate/rectangles.js";
import { strokesOf, wholeName } from "../match/strokes.js";
import type { StatedParameters } from "../parameters.js";
import { pointOn } from "../place.js";
import type { PlatePlan } from "../plate-plan.js";
import type { Scan, VectorBlock } from "../scan/scan.js";
import { lengthOfBlock } from "../scan/survey.js";
import { Layout, type Outlines } from "./layout.js";

/** In mm: how finely a piece is followed where it may meet another body. */
const STEP = 0.025;
const MOST_STEPS = 2000;

const edgesOf = ({ box: [x0, y0, x1, y1] }: Rectangle): number[] => [x0, y0, x1, y0, x1, y1, x0, y1, x0, y0];

/** Follows each piece of a part of several bodies through them. The pieces of other parts are left as `inner` has them. */
export class BodyLocator implements Locator {
  private readonly bodiesOf: Map<string, string[]>;
  /** By the name of each body, and by that of all of a part's together. */
  private readonly partOf = new Map<string, string>();
  private known = { layer: NaN, blocks: new Map<string, VectorBlock[]>(), layouts: new Map<string, Layout>() };

  constructor(
    readonly inner: Locator,
    bodies: NonNullable<PlatePlan["bodies"]>,
    private readonly shapes: { scan?: Scan; rectangles: readonly Rectangle[] },
    /** In mm. */
    private readonly stripWidth: number,
  ) {
    this.bodiesOf = new Map(
      [...groupBy(bodies, ({ part }) => part)].map(([part, own]) => [part, own.map(({ body }) => body)]),
    );
    for (const { body, part } of bodies) this.partOf.set(body, part).set(wholeName(part), part);
  }

  locate(layer: number, pieces: readonly Piece[]): Located {
    const located = this.inner.locate(layer, pieces);
    const runs = pieces.map((piece, at) =>
      this.runsOf(layer, { ...piece, path: located.paths[at] }, located.parts[at], located.parameters?.[at]),
    );
    const chief = runs.map((own) => own?.reduce((most, run) => (run.to - run.from > most.to - most.from ? run : most)));
    const named = (name: string): string[] => (this.isWhole(name) ? this.bodiesIn(layer, name) : [name]);
    return {
      ...located,
      runs,
      parts: located.parts.map((name, at) => chief[at]?.body ?? (name !== null && this.isWhole(name) ? null : name)),
      parameters: located.parameters?.map((stated, at) => (chief[at] ? chief[at].parameters : stated)),
      incomplete: new Map(
        [...located.incomplete].flatMap(([name, why]) => named(name).map((body) => [body, why] as const)),
      ),
      alike: located.alike.map((group) => group.flatMap(named)),
    };
  }

  follow(layer: number): Follower {
    return this.inner.follow(layer);
  }

  /** Whether this name stands for all of a part's bodies, as where the laser stays on from one into another. */
  isWhole(name: string): boolean {
    return this.partOf.has(name) && name === wholeName(this.partOf.get(name) as string);
  }

  /** Of the part that has this body. */
  layoutOf(layer: number, name: string): Layout | undefined {
    const part = this.partOf.get(name);
    if (part === undefined) return undefined;
    const { layouts, blocks } = this.knownOf(layer);
    const bodies = this.bodiesOf.get(part) as string[];
    if (!layouts.has(part)) {
      const rectangles = this.shapes.scan ? [] : this.shapes.rectangles.filter((own) => bodies.includes(own.part));
      const linesOf = (body: string): number[][] => [
        ...strokesOf(blocks.get(body) ?? [], "polylines").lines,
        ...rectangles.filter((own) => own.part === body).map(edgesOf),
      ];
      const outlines: Outlines = new Map(bodies.map((body) => [body, linesOf(body)]));
      layouts.set(
        part,
        new Layout(outlines, rectangles.length > 0 ? (at) => rectangleAt(rectangles, at).part : undefined),
      );
    }
    return layouts.get(part);
  }

  /** Undefined for a piece of no body, and for one that has no path. */
  runsOf(layer: number, { path, length }: Piece, name: string | null, stated?: StatedParameters): Run[] | undefined {
    const layout = name !== null && path ? this.layoutOf(layer, name) : undefined;
    if (!layout || !path || name === null) return undefined;
    // A scan path names the body of a vector, unless the laser went on into another.
    const isNamed = this.shapes.scan !== undefined && !this.isWhole(name);
    const way = lengthOfBlock({ polyline: true, points: Float32Array.from(path) });
    const sharesOf = (steps: number): number[] => Array.from({ length: steps }, (_, step) => (step + 0.5) / steps);
    const isNear = sharesOf(Math.min(Math.ceil(way), MOST_STEPS) || 1).some((share) =>
      layout.isNearOthers(pointOn(path, share)),
    );
    const shares = sharesOf(isNear ? Math.min(Math.ceil(way / STEP), MOST_STEPS, length) || 1 : 1);
    const runs: Run[] = [];
    for (const [step, share] of shares.entries()) {
      const [at, last] = [pointOn(path, share), runs.at(-1)];
      const body = isNamed ? name : (layout.bodyAt(at) ?? last?.body);
      if (body === undefined) continue;
      const strip = layout.interfaceNear(at, this.stripWidth / 2)?.pair;
      const to = Math.round(((step + 1) * length) / shares.length);
      if (last?.body === body && last.strip === strip) last.to = to;
      else
        runs.push({
          from: last?.to ?? 0,
          to,
          body,
          strip,
          parameters: isNamed ? stated : this.statedFor(layer, body, stated),
        });
    }
    return sum(runs.map(({ from, to }) => to - from)) === length ? runs : undefined;
  }

  /** A track keeps its speed from one body into another, but may change its power. */
  private statedFor(layer: number, body: string, stated?: StatedParameters): StatedParameters | undefined {
    const own = (this.knownOf(layer).blocks.get(body) ?? []).map(({ parameters }) => parameters);
    const alike = [...new Set(own.filter(({ speed }) => speed === stated?.speed))];
    const isSame = (one: StatedParameters, other = stated): boolean =>
      one.power === other?.power && one.focus === other?.focus;
    return alike.every((one) => isSame(one, alike[0])) ? alike[0] : alike.find((one) => isSame(one));
  }

  private bodiesIn(layer: number, whole: string): string[] {
    const bodies = this.bodiesOf.get(this.partOf.get(whole) as string) ?? [];
    return bodies.filter((body) => this.knownOf(layer).blocks.has(body));
  }

  /** Rectangles are the same in every layer. */
  private knownOf(layer: number): BodyLocator["known"] {
    const { scan } = this.shapes;
    if (scan && this.known.layer !== layer)
      this.known = { layer, blocks: groupBy(scan.blocksOf(layer), ({ part }) => part), layouts: new Map() };
    return this.known;
  }
}
