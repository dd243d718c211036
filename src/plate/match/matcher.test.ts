import { describe, expect, it } from "vitest";
import { hasShared, shared } from "../../../test/support/environment.js";
import { range } from "../../base/lists.js";
import { sum } from "../../base/statistics.js";
import { type PlatePart, platePaths } from "../../simulate/geometry.js";
import type { LayerSettings } from "../../simulate/layer-settings.js";
import { scanPaths } from "../../simulate/scan-paths.js";
import { layerTracks } from "../../simulate/tracks.js";
import { Scan } from "../scan/scan.js";
import { Matcher } from "./matcher.js";

const PLATE: PlatePart[] = [
  { name: "block", shape: "block", size: 6, x: 0, y: 0 },
  { name: "pin", shape: "cylinder", size: 2.5, x: 10, y: 0 },
  { name: "bar", shape: "block", size: 4, x: 20, y: 0, speed: 1300 },
];
const TWINS = PLATE.concat({ ...PLATE[1], name: "twin", y: 10 });

function scanOf(plate: PlatePart[]): Pick<Scan, "blocksOf"> {
  return {
    blocksOf: (layer) =>
      platePaths(plate, layer).map(({ part, kind, points }) => ({
        part,
        kind,
        parameters: {},
        polyline: points.length > 4,
        points: Float32Array.from(points),
      })),
  };
}

/** Prints layers and matches them, and counts the laser time in the right part, in none, and in a wrong one. */
function trial(scan: Pick<Scan, "blocksOf">, layers: number, settingsOf: (layer: number) => Partial<LayerSettings>) {
  const matcher = new Matcher(scan, 400_000, 40);
  const time = { right: 0, none: 0, wrong: 0 };
  const matches = range(layers).map((index) => {
    const layer = index + 1;
    const settings = { composition: 40, layer, speedError: 0.02, laserDelays: [1e-4, 2e-4], ...settingsOf(layer) };
    const tracks = layerTracks(settings as LayerSettings).filter(({ length }) => length >= 40);
    const match = matcher.match(
      layer,
      tracks.map(({ length }) => length),
    );
    if (match) matcher.learn(match);
    for (const [track, { part, length }] of tracks.entries()) {
      const found = match?.partOf[track] ?? null;
      time[found === null ? "none" : found === part ? "right" : "wrong"] += length;
    }
    return match;
  });
  return { matches, wrong: time.wrong, right: time.right / sum(Object.values(time)) };
}

describe("matching tracks to vectors", () => {
  it.each(["listed", "reversed", "shuffled"] as const)("names parts that are printed in %s order", (order) => {
    const { matches, right, wrong } = trial(scanOf(PLATE), 12, () => ({ plate: PLATE, order }));
    expect([wrong, matches.every((match) => match?.isWhole)]).toEqual([0, true]);
    expect(right).toBeGreaterThan(0.99);
  });

  it("names twins by the file's order, and not at all once the machine departs from it", () => {
    const listed = trial(scanOf(TWINS), 3, () => ({ plate: TWINS }));
    expect([listed.right, listed.matches[0]?.alike]).toEqual([1, [["pin", "twin"]]]);
    const { matches, wrong } = trial(scanOf(TWINS), 3, () => ({ plate: TWINS, order: "reversed" }));
    expect([wrong, new Set(matches[2]?.partOf)]).toEqual([0, new Set([null, "bar", "block"])]);
  });

  it("finds any lost stretch, and puts nothing in a wrong part", () => {
    for (const seed of [0, 2, 4, 7, 9, 11]) {
      const lost = [{ part: [seed / 14, seed / 14 + 0.05 + 0.1 * (seed % 3)] as [number, number] }];
      const { matches, wrong } = trial(scanOf(TWINS), 3, (layer) => ({
        seed,
        plate: TWINS,
        lost: layer > 1 ? lost : [],
      }));
      expect([wrong, ...matches.map((match) => match?.isWhole ?? false)]).toEqual([0, true, false, false]);
    }
  });

  it("matches neither another plate nor another layer", () => {
    const other = [PLATE[0], { ...PLATE[1], size: 3 }, PLATE[2]];
    expect(trial(scanOf(other), 6, () => ({ plate: PLATE })).right).toBe(0);
    const { matches } = trial(scanOf(PLATE), 6, (layer) => ({ plate: PLATE, layer: layer === 5 ? 6 : layer }));
    expect(matches.map((match) => match?.isWhole ?? false)).toEqual([true, true, true, true, false, true]);
  });

  it.skipIf(!hasShared)("follows a real build processor's file, whatever the speeds", async () => {
    const scan = await Scan.open([shared("scans/magics_Zylinder_Pyramid_TensileBar_with_supports.ilt")]);
    const unstated = {
      blocksOf: (layer: number) => scan.blocksOf(layer).map((block) => ({ ...block, parameters: {} })),
    };
    const { right, wrong } = trial(unstated, 226, (layer) => ({ paths: scanPaths(scan.blocksOf(layer)) }));
    expect(wrong).toBe(0);
    expect(right).toBeGreaterThan(0.99);
  });

  it.skipIf(!hasShared)("follows the first layers of a real file of OpenVectorFormat", async () => {
    const scan = await Scan.open([shared("scans/SupportPart.ovf")]);
    const { right, wrong } = trial(scan, 20, (layer) => ({ paths: scanPaths(scan.blocksOf(layer)) }));
    expect([right > 0.99, wrong]).toEqual([true, 0]);
  });
});
