import { InputError } from "../../base/errors.js";
import type { JobOptions } from "../../base/job.js";
import { inOrderOnThreads } from "../../base/task-pool.js";
import { count } from "../../base/wording.js";
import type { BuildFiles, LayerFile } from "../../dataset/layer-files.js";
import type { ScoreEvent } from "../../model/scoring/window-result.js";
import type { LostStretch } from "../../signal/open-for-rig.js";
import { DEFAULT_LAYER_PAUSE } from "../../signal/rig.js";
import type { Build } from "../build.js";
import { GapMarker } from "./gap-marker.js";
import { Pace } from "./pace.js";
import {
  asLayer,
  type FileTask,
  type LayerOfFile,
  type ReadOptions,
  type ScoredFile,
  scoreFile,
  scoreLayerFile,
  scoreWholeFile,
} from "./score-file.js";
import type { Source } from "./source.js";
import { StreamLayers } from "./stream-layers.js";

interface FilesSetting extends Pick<JobOptions, "onProgress"> {
  files: BuildFiles;
  /** Times real time, or 0 for as fast as it goes. */
  speed?: number;
  firstLayer?: number;
  /** So many threads each take whole files, where no alarm and no pace is needed. */
  threads?: number;
}

/** The recordings of a finished build, for `qualify` or a replay. A resumed one passes over layers that are on record. */
export class FilesSource implements Source {
  constructor(
    private readonly build: Build,
    private readonly setting: FilesSetting,
  ) {}

  async run(signal?: AbortSignal): Promise<boolean> {
    const { files, speed = 0 } = this.setting;
    const pace = new Pace(this.build.model.rig.rate, speed, signal);
    const reading: ReadOptions = { signal, pace: (chunks) => pace.chunks(chunks) };
    if (files.kind === "layers") await this.playLayers(files.files, pace, reading);
    else await this.playRecording(files.file, pace, reading);
    return true;
  }

  private async *score(files: readonly LayerFile[], pace: Pace, reading: ReadOptions): AsyncIterable<LayerOfFile> {
    const { build } = this;
    const { threads = 1 } = this.setting;
    if (threads > 1) {
      const tasks = files.map(({ file, layer }) => ({ file, isSkipped: build.skips(layer) }));
      const doHere = (task: FileTask): Promise<ScoredFile> => scoreWholeFile(build, task, reading);
      const crew = {
        worker: "score-file",
        setup: { model: build.model, keepsSamples: build.hasBodies },
        threads,
        doHere,
        signal: reading.signal,
      };
      let index = 0;
      for await (const scored of inOrderOnThreads(tasks, crew)) yield asLayer(build, files[index++].layer, scored);
      return;
    }
    for (const [index, file] of files.entries()) {
      await pace.spend(index > 0 ? (build.model.rig.layerPause ?? DEFAULT_LAYER_PAUSE) : 0);
      yield await scoreLayerFile(build, file, reading);
    }
  }

  private async playLayers(files: readonly LayerFile[], pace: Pace, reading: ReadOptions): Promise<void> {
    const { build } = this;
    const due = files.filter(({ layer }) => !build.state.isRecorded(layer));
    const errors: (string | undefined)[] = [];
    let done = 0;
    for await (const scored of this.score(due, pace, reading)) {
      if (!build.skips(scored.layer)) errors.push(scored.error);
      build.add(scored);
      this.setting.onProgress?.({ stage: "Judging", done: ++done, total: due.length });
    }
    // One bad file is a fault of its layer. If all are bad, it is the command that is wrong.
    if (due.length === files.length && errors.length > 0 && !errors.includes(undefined))
      throw new InputError(errors[0] as string);
  }

  private async playRecording(file: string, pace: Pace, reading: ReadOptions): Promise<void> {
    const { build } = this;
    const { firstLayer = build.plan[0].from, onProgress } = this.setting;
    const layers = new StreamLayers(build, firstLayer, (layer) => build.state.isRecorded(layer));
    const gaps = new GapMarker(file, build.model.rig, layers);
    const listener = (events: ScoreEvent[], share: number | null, lost: () => LostStretch[]): void => {
      if (events.length > 0) gaps.push(events, lost());
      pace.isCatchingUp = build.state.isRecorded(layers.layer);
      onProgress?.({ stage: "Judging", done: share ?? 0, total: 1, detail: `layer ${layers.layer}` });
    };
    const { input, siblings, samples, hasWindow, doubts, gapDoubts, warnings, error } = await scoreFile(
      build,
      file,
      listener,
      reading,
    );
    if (error && !hasWindow) throw new InputError(error);
    for (const warning of warnings) build.warn(warning);
    for (const doubt of doubts) layers.doubt(doubt);
    for (const { reason } of [...doubts, ...gapDoubts])
      build.caveat({ kind: "stream", message: reason, blocksPass: true });
    layers.flush(samples);
    layers.end();
    for (const each of input ? [input, ...siblings] : [])
      build.record(
        (writer) => writer.bodies("input").some(({ sha256 }) => sha256 === each.sha256) || writer.add("input", each),
      );

    const [found, expected] = [layers.layer - firstLayer, build.plan[build.plan.length - 1].to - firstLayer + 1];
    if (found === expected || expected <= 0) return;
    const message =
      `${file} was divided at its pauses into ${count(found, "layer")}, where the plan has ${expected} from layer ` +
      `${firstLayer} on. If it does not begin there, its layers were compared with the wrong rows of the plan: give --first-layer.`;
    build.caveat({ kind: "stream", message, blocksPass: this.setting.firstLayer === undefined });
  }
}

export function pathsOf(build: BuildFiles): string[] {
  return build.kind === "layers" ? build.files.map(({ file }) => file) : [build.file];
}
