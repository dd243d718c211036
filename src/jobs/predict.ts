import { InputError } from "../base/errors.js";
import { reportProgress } from "../base/job.js";
import type { Dataset } from "../dataset/dataset.js";
import { inputsAt } from "../dataset/inputs-at.js";
import type { PaperOptions } from "../dataset/paper-layout.js";
import { loadModel } from "../model/file/model-file.js";
import type { Model } from "../model/model.js";
import { openScorer } from "../model/scoring/open-scorer.js";
import { type FileToScore, openToScore } from "../model/scoring/open-to-score.js";
import { type PredictionRow, rowOf } from "../model/scoring/prediction-rows.js";
import type { ScoreStream } from "../model/scoring/scorer.js";
import type { Unscored, WindowResult } from "../model/scoring/window-result.js";
import { leadsOf } from "../signal/rig-files.js";

const UNITS = ["window", "track", "file"] as const;

export interface PredictOptions extends PaperOptions {
  /** What gets a row. The default is each window. */
  by?: (typeof UNITS)[number];
  threads?: number;
}

export type WindowPrediction = PredictionRow;

async function* predictFile(
  model: Model,
  stream: ScoreStream,
  { file, score }: FileToScore,
  { by = "window", signal, onWarning }: PredictOptions,
): AsyncGenerator<PredictionRow> {
  let pieces: (WindowResult | Unscored)[] = [];
  const row = (): PredictionRow => rowOf(file, by === "file" ? null : (pieces[0]?.track ?? null), pieces, model);
  for await (const events of score(stream)) {
    signal?.throwIfAborted();
    for (const event of events) {
      if (event.kind === "stuck-trigger") onWarning?.(`The trigger of ${file} sticks high from sample ${event.start}.`);
      if (event.kind !== "window" && (event.kind !== "unscored" || by === "window")) continue;
      if (pieces.length > 0 && (by === "window" || (by === "track" && event.track !== pieces[0].track))) {
        yield row();
        pieces = [];
      }
      pieces.push(event);
    }
  }
  yield row();
}

/**
 * One prediction for each window, track or file, in order, of a data set or of whatever `prepare` takes. All files
 * are checked before the first is scored. A file with nothing to score gets a row without a label, unless that
 * holds for all of them.
 */
export async function* predict(
  source: string | Model,
  sources: string | Dataset | readonly string[],
  options: PredictOptions = {},
): AsyncGenerator<PredictionRow> {
  if (!UNITS.includes(options.by ?? "window"))
    throw new InputError(`--by is "${options.by}".\nUse one of ${UNITS.join(", ")}.`);
  const model = await loadModel(source);
  const inputs =
    typeof sources === "object" && "tracks" in sources
      ? [sources]
      : leadsOf(model.rig, [sources].flat().flatMap(inputsAt));
  const scorer = await openScorer(model, options);
  /** The rows before the first that has a window. */
  let held: PredictionRow[] | undefined = [];
  const remarks: string[] = [];
  async function* rowsOf(each: FileToScore): AsyncGenerator<PredictionRow> {
    const stream = scorer.stream({ patient: true });
    let windows = 0;
    for await (const row of predictFile(model, stream, each, options)) {
      windows += row.windows;
      if (held && windows > 0) {
        yield* held;
        held = undefined;
      }
      if (held) held.push(row);
      else yield row;
    }
    if (windows === 0) remarks.push(`${each.file} has no window to score.\n${stream.whyNoWindow()}`);
  }
  try {
    for (const input of inputs.slice(1)) await (await openToScore(model, input, {})).close?.();
    for (const [done, input] of inputs.entries()) {
      await reportProgress(options, { stage: "Scoring", done, total: inputs.length });
      const { files, warnings, close } = await openToScore(model, input, options);
      try {
        for (const each of files) yield* rowsOf(each);
        for (const warning of warnings?.() ?? []) options.onWarning?.(warning);
      } finally {
        await close?.();
      }
    }
  } finally {
    await scorer.close();
  }
  if (held && remarks.length > 0) throw new InputError(remarks[0]);
  for (const remark of remarks) options.onWarning?.(remark);
}
