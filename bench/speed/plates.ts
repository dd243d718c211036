import { join } from "node:path";
import { range } from "../../src/base/lists.js";
import { count } from "../../src/base/wording.js";
import { Matcher } from "../../src/plate/match/matcher.js";
import { type PlatePart, platePaths } from "../../src/simulate/geometry.js";
import { layerTracks } from "../../src/simulate/tracks.js";
import type { Bench } from "../bench.js";
import { measureCli, ROOT, runProcess } from "../processes.js";

const PARTS = 200;

/** Seconds for each 50,000 vectors of some layers, the first with nothing yet known of the machine. */
function matchTimes(layers: number): number[] {
  const plate = range(PARTS).map((index): PlatePart => {
    const place = { x: 30 * (index % 15), y: 30 * Math.floor(index / 15) };
    return {
      name: String(index),
      shape: index % 2 ? "cylinder" : "block",
      size: 14 + 0.06 * index,
      hatch: 0.09,
      ...place,
    };
  });
  const blocks = range(layers + 1).map((layer) =>
    platePaths(plate, layer).map(({ part, kind, points }) => {
      return { part, kind, parameters: {}, polyline: points.length > 4, points: Float32Array.from(points) };
    }),
  );
  const matcher = new Matcher({ blocksOf: (layer) => blocks[layer] }, 400_000, 40);
  return range(layers).map((below) => {
    const tracks = layerTracks({
      composition: 40,
      layer: below + 1,
      plate,
      speedError: 0.02,
      laserDelays: [1e-4, 2e-4],
    });
    const durations = tracks.map(({ length }) => length).filter((length) => length >= 40);
    const started = performance.now();
    const match = matcher.match(below + 1, durations);
    if (!match?.isWhole) throw new Error(`Layer ${below + 1} does not match.`);
    matcher.learn(match);
    return ((performance.now() - started) / 1000) * (50_000 / durations.length);
  });
}

export async function plates(bench: Bench): Promise<void> {
  const values = matchTimes(bench.quick ? 1 : 5);
  bench.results.check({ what: `Matching 50,000 vectors of ${PARTS} parts`, values, unit: " s", most: 1 });

  const layers = bench.quick ? 5 : 3000;
  const script = [process.execPath, "--import=tsx", join(ROOT, "bench/speed/large-plate.ts")];
  const { bytes, report, passed } = JSON.parse(
    (await runProcess([...script, bench.path("plate"), `${PARTS}`, `${layers}`])).output,
  );
  const of = `${PARTS} parts and ${count(layers, "layer")}`;
  bench.results.check({ what: `Qualifying ${of}: peak memory`, values: [bytes / 1e6], unit: " MB", most: 1000 });
  // A plate whose layers are refused unread would take less.
  bench.results.check({ what: `Layers of its parts that pass`, values: [100 * passed], unit: " %", least: 50 });
  const record = join(bench.path("plate"), "record");
  for (const words of [
    ["report", record],
    ["certificate", record, "--out", bench.path("plate.pdf")],
  ]) {
    const values = [(await measureCli(...words)).bytes / 1e6];
    bench.results.check({ what: `\`${words[0]}\` of ${of}: peak memory`, values, unit: " MB", most: 1000 });
  }
  bench.results.check({ what: `The report of ${of}: size`, values: [report / 1e6], unit: " MB", most: 20 });
}
