import { checkNumber } from "../base/check-number.js";
import { InputError } from "../base/errors.js";
import { hashFiles } from "../base/file-hash.js";
import type { JobOptions } from "../base/job.js";
import { groupBy } from "../base/lists.js";
import { likelyMeant, spellingKey } from "../base/read-table.js";
import { listOf } from "../base/wording.js";
import type { Rig } from "../signal/rig.js";
import { shortestTrack } from "../signal/trigger.js";
import { BodyLocator } from "./bodies/body-locator.js";
import { REACH } from "./bodies/layout.js";
import { requireNeighbours } from "./bodies/neighbours.js";
import { partsByParent } from "./bodies/parents.js";
import { boxAround } from "./box.js";
import { type HeightOf, readLayerHeight } from "./heights.js";
import { IslandLocator } from "./locate/islands.js";
import type { Locator } from "./locate/locator.js";
import { RectangleLocator, readRectangles } from "./locate/rectangles.js";
import { ScanLocator } from "./locate/scan-locator.js";
import { Matcher } from "./match/matcher.js";
import type { KnownPart, PlateFacts, PlateOptions } from "./plate.js";
import { NO_PART, namedParts, type PlatePlan, wholePlan } from "./plate-plan.js";
import { type PlanOptions, readPlan } from "./read-plan.js";
import { LIMITS } from "./scan/limits.js";
import { Scan } from "./scan/scan.js";

/** What was meant to be printed, and where. Close it after use. */
export interface Plate {
  plans: PlatePlan;
  heightOf?: HeightOf;
  /** Where parts can be told apart. */
  parts?: Pick<PlateFacts, "partsFrom" | "files" | "parts">;
  scan?: Scan;
  /** In mm: the strip along an interface between two bodies, which may hold anything between them. */
  interfaceWidth: number;
  close(): void;
}

const INTERFACE_WIDTH = 0.3;
/** Into so many steps a window that bends is divided, to find where it meets another body. */
const BENDING_STEPS = 32;

type Layout = Pick<Plate, "scan" | "parts"> & Pick<PlanOptions, "parents">;

async function hashed(files: readonly string[], signal?: AbortSignal): Promise<PlateFacts["files"]> {
  const hashes = await hashFiles([...files], signal);
  return files.map((file, index) => ({ file, sha256: hashes[index] }));
}

function heightsOf(given: PlateOptions["layerHeight"], scan?: Scan): HeightOf | undefined {
  const step = given === undefined ? undefined : readLayerHeight(given);
  if (!scan?.layerHeight) return step === undefined ? undefined : (layer) => Number((layer * step).toFixed(6));
  if (step !== undefined && Math.abs(step - scan.layerHeight) > 0.001) {
    throw new InputError(
      `--layer-height is ${step} mm, but the scan path has layers of ${scan.layerHeight} mm.\nLeave it out.`,
    );
  }
  return (layer) => scan.heightOf(layer) as number;
}

async function layoutOf(options: PlateOptions & JobOptions, rig: Partial<Rig>): Promise<Layout> {
  const { parts, scanStart, signal, onWarning } = options;
  const paths = [options.scan ?? []].flat();
  if (paths.length > 0) {
    const rectangles = parts === undefined ? [] : readRectangles(parts, onWarning);
    if (!rig.trigger)
      throw new InputError("--scan needs a rig with a trigger, whose tracks are matched to the vectors.");
    const start = checkNumber("--scan-start", scanStart ?? 1, { least: 0, most: LIMITS.layers, whole: true });
    const scan = await Scan.open(paths, { start, rectangles, signal });
    const known = scan.parts.map(({ name, box, layers }): KnownPart => ({ part: name, box, layers }));
    const files = await hashed([...paths, ...(parts === undefined ? [] : [parts])], signal);
    return { scan, parts: { partsFrom: "scan", files, parts: known }, parents: partsByParent(scan.parts) };
  }
  if (scanStart !== undefined) throw new InputError("--scan-start has a use only with --scan.");
  if (parts === undefined) return rig.position ? { parts: { partsFrom: "islands", files: [], parts: [] } } : {};
  if (!rig.position)
    throw new InputError("--parts needs the mirrors' positions.\nGive --rig with a position in it, or use --scan.");
  const rectangles = readRectangles(parts, onWarning);
  const known = [...groupBy(rectangles, ({ part }) => part)].map(([part, own]): KnownPart => {
    const boxes = own.map(({ box }) => box);
    return { part, box: boxAround(boxes), ...(boxes.length > 1 && { boxes }) };
  });
  const parents = new Map(rectangles.flatMap(({ part, parent }) => (parent === undefined ? [] : [[part, parent]])));
  return { parts: { partsFrom: "rectangles", files: await hashed([parts], signal), parts: known }, parents };
}

/** A spreadsheet drops the zeros of "007", and a file's name may be typed with its ending. */
function partNamer(names: readonly string[]): PlanOptions["partNamed"] {
  const loosely = (name: string): string => spellingKey(name).replace(/^0+(?=\d+$)|\.(cli|ilt|ovf)$/g, "");
  const [exact, loose] = [spellingKey, loosely].map((keyOf) => groupBy(names, keyOf));
  return (typed) => {
    const found = exact.get(spellingKey(typed)) ?? loose.get(loosely(typed)) ?? [];
    if (found.length === 1) return found[0];
    const meant = likelyMeant(typed, names);
    return {
      refusal: `the plate has no part "${typed}".${meant ? ` Did you mean "${meant}"?` : ""}\nIt has ${listOf(names)}.`,
    };
  };
}

/** Reads a plan, with the scan path or the rectangles that give its parts and heights. */
export async function openPlate(
  plan: string,
  rig: Partial<Rig>,
  options: PlateOptions & JobOptions & Pick<PlanOptions, "grades" | "unit" | "tolerance"> & { interfaceWidth?: number },
): Promise<Plate> {
  const interfaceWidth = checkNumber("--interface-width", options.interfaceWidth ?? INTERFACE_WIDTH, {
    least: 0.1,
    most: REACH,
  });
  const { grades, unit, tolerance, onWarning } = options;
  const { scan, parts, parents } = await layoutOf(options, rig);
  const close = (): void => scan?.close();
  try {
    const names = parts?.parts.map(({ part }) => part) ?? [];
    if (names.includes(NO_PART)) throw new InputError(`No part can be named "${NO_PART}".\nRename it.`);
    const heightOf = heightsOf(options.layerHeight, scan);
    const partNamed = names.length > 0 ? partNamer(names) : undefined;
    const read = readPlan(plan, { grades, unit, tolerance, heightOf, partNamed, parents, onWarning });
    requireNeighbours(plan, read, parts?.parts ?? [], parents);
    const isUnplaced = names.length === 0 && namedParts(read).length > 0;
    const plans = isUnplaced ? { common: wholePlan(plan, read).map(({ part: _, ...row }) => row), own: [] } : read;
    return { plans, heightOf, parts, scan, interfaceWidth, close };
  } catch (error) {
    close();
    throw error;
  }
}

/** What tells a plate's parts apart in the recordings of this rig. It learns as it goes, so each build needs its own. */
export function locatorOf({ scan, parts, plans: { bodies }, interfaceWidth }: Plate, { rate, window }: Rig): Locator {
  const known = parts?.partsFrom === "rectangles" ? parts.parts : [];
  const rectangles = known.flatMap(({ part, box, boxes = [box] }) => boxes.map((own) => ({ part, box: own })));
  if (!scan && rectangles.length === 0) return new IslandLocator();
  const partOf = new Map(bodies?.map(({ body, part }) => [body, part]));
  const matcher =
    scan && new Matcher(scan, rate, Math.min(shortestTrack(rate), window), bodies && ((body) => partOf.get(body)));
  const locator = matcher ? new ScanLocator(scan, matcher, bodies && BENDING_STEPS) : new RectangleLocator(rectangles);
  return bodies ? new BodyLocator(locator, bodies, { scan, rectangles }, interfaceWidth) : locator;
}
