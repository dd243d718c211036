import { Build } from "../../src/build/build.js";
import { BuildProgress } from "../../src/build/progress.js";
import type { BuildSetup } from "../../src/build/set-up.js";
import { plateFacts } from "../../src/build/set-up.js";
import type { WindowResult } from "../../src/model/scoring/window-result.js";
import { pointAlong } from "../../src/plate/match/strokes.js";
import { recordHeader } from "../../src/record/folder.js";
import { RecordWriter } from "../../src/record/writer.js";
import { lengthOf, type PlatePart, platePaths } from "../../src/simulate/geometry.js";
import type { LayerSettings } from "../../src/simulate/layer-settings.js";
import { layerTracks } from "../../src/simulate/tracks.js";
import { asciiCli } from "./scan-files.js";
import type { SyntheticMachine } from "./synthetic-windows.js";

/** The scan file of so many layers of a plate, 0.05 mm each. */
export function scanText(plate: PlatePart[], layers: number) {
  const names = [...new Set(plate.map(({ name }) => name))];
  const commands = Array.from({ length: layers }, (_, below) => [
    { z: (below + 1) / 20 },
    ...platePaths(plate, below + 1).map(({ part, points }) => ({
      id: names.indexOf(part),
      polyline: points.length > 4,
      points: [...points],
    })),
  ]);
  return asciiCli(commands.flat(), ["$$UNITS/1", ...names.map((name, id) => `$$LABEL/${id},${name}`)].join("\n"));
}

/** What a scorer would give for a simulated layer, with no signal made. */
export function plateWindows(machine: SyntheticMachine, settings: Partial<LayerSettings>): WindowResult[] {
  const all = layerTracks({ composition: 40, speedError: 0.02, laserDelays: [1e-4, 1.5e-4], ...settings });
  const tracks = all.filter(({ length }) => length >= 40);
  const windows = machine.layer(
    (track) => tracks[track].melts[0].composition as number,
    tracks.map(({ length }) => length),
  );
  for (const window of settings.positions ? windows : []) {
    const { points, length } = tracks[window.track];
    const shares = [0, 1, 2, 3, 4].map((step) => (window.offset + (step / 4) * window.length) / length);
    window.path = shares.flatMap((share) => pointAlong(points, lengthOf(points), share));
  }
  return windows;
}

/** A build with its record in memory. Give it the writer of an earlier one to carry that on. */
export function buildOf(setup: BuildSetup, earlier?: RecordWriter) {
  const { model, plan } = setup;
  const header = recordHeader(model, { mode: "monitor", planFile: "", plan, plate: plateFacts(setup), meta: {} });
  const writer = earlier ?? RecordWriter.draft(header);
  const state = new BuildProgress(plan);
  for (const { layer } of writer.bodies("observation")) state.takeObservation(layer);
  for (const result of writer.bodies("layer")) state.takeLayer(result);
  const build = new Build(setup, { writer, state, isLive: false } as ConstructorParameters<typeof Build>[1]);
  for (const caveat of setup.caveats) build.caveat(caveat);
  const add = (layer: number, events: WindowResult[]) =>
    build.add({ layer, events, doubts: [], begins: "file", ends: "file" });
  return { build, writer, add };
}
