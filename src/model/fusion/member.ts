import { batches } from "../../base/lists.js";
import { sum } from "../../base/statistics.js";
import type { Dataset, Span } from "../../dataset/dataset.js";
import { SampleReader } from "../../dataset/sample-reader.js";
import type { Network } from "../../network/architecture.js";
import { type Crop, evenlyByGrade } from "./crops.js";
import { Examiner, scoresOf } from "./examiner.js";
import { FamiliarityGauge } from "./familiarity.js";
import { wanderOf } from "./features.js";
import type { Trial } from "./fit-blend.js";
import { fitFamiliarity, fitLinear, gradeMeans } from "./fit-experts.js";
import type { Experts } from "./fusion-model.js";
import { examplesOf, type ScaleDesign } from "./scales.js";

const AT_ONCE = 16;
/** Past these, more examples cost time and change nothing. */
const MOST_EXAMPLES = { full: 8000, short: 3000 };
const CENTRE_EXAMPLES = { full: 3000, short: 1000 };

/** A trained encoder, and the experts that go with it: one for each fold, and one for all the data. */
export class Member {
  private readonly examiner: Examiner;

  constructor(
    private readonly dataset: Dataset,
    network: Network,
  ) {
    this.examiner = new Examiner(network, dataset.rig, AT_ONCE);
  }

  /** Reads the crops a few at a time, and joins what `use` makes of them. */
  private read<Result>(crops: readonly Crop[], use: (windows: Float32Array[], crops: Crop[]) => Result[]): Result[] {
    const { samples, rig } = this.dataset;
    const reader = new SampleReader(samples);
    const room = rig.window * samples.sensors;
    const buffer = new Float32Array(AT_ONCE * room);
    try {
      return batches(crops, AT_ONCE).flatMap((some) => {
        const windows = some.map(({ length }, slot) =>
          buffer.subarray(slot * room, slot * room + length * samples.sensors),
        );
        for (const [slot, { offset, length }] of some.entries()) reader.read(offset, length, windows[slot]);
        return use(windows, some);
      });
    } finally {
      reader.close();
    }
  }

  fitExperts(spans: readonly Span[], scale: ScaleDesign): Experts {
    const { dataset } = this;
    const kind = scale.shortest === dataset.rig.window ? "full" : "short";
    const crops = examplesOf(dataset, spans, scale, MOST_EXAMPLES[kind]);
    const features = this.read(crops, (windows) =>
      windows.map((samples) => {
        const { fine, coarse, spectral } = this.examiner.measure(samples, scale.segment);
        return { fine: fine.slice(), coarse: coarse.slice(), spectral };
      }),
    );
    const about = {
      grades: crops.map(({ grade }) => grade),
      independent: Math.min(crops.length, sum(spans.map(({ length }) => length)) / scale.shortest),
    };
    const fineRows = features.map(({ fine }) => fine);
    const [{ spectral }] = features;
    const linear = fitLinear({ ...about, rows: fineRows }, dataset.grades, spectral);
    const [meanFine] = gradeMeans({ rows: fineRows, grades: crops.map(() => 0) }, 1);
    const familiarity = fitFamiliarity(
      { ...about, rows: features.map(({ coarse }) => coarse) },
      dataset.grades.length,
      dataset.rig.sensors.length,
      wanderOf(meanFine.subarray(0, spectral), dataset.rig.sensors.length),
    );
    const some = evenlyByGrade(
      crops.map((crop, index) => ({ ...crop, index })),
      CENTRE_EXAMPLES[kind],
    );
    const outputs = this.read(some, (windows) => this.examiner.encode(windows));
    const rows = some.map(({ index }, place) => scoresOf(outputs[place], features[index].fine, linear));
    const centres = gradeMeans({ rows, grades: some.map(({ grade }) => grade) }, dataset.grades.length);
    return { linear, familiarity, centres: Float32Array.from(centres.flatMap((centre) => [...centre])) };
  }

  /** The evidence on crops that this member has not seen. */
  examine(crops: readonly Crop[], { segment }: ScaleDesign, { linear, centres, familiarity }: Experts): Trial[] {
    const { rig, grades } = this.dataset;
    const gauge = new FamiliarityGauge(
      familiarity,
      rig.sensors.map(({ name }) => name),
      grades[0].value !== null,
    );
    return this.read(crops, (windows, some) =>
      this.examiner.encode(windows).map((outputs, slot) => {
        const { fine, coarse } = this.examiner.measure(windows[slot], segment);
        return { grade: some[slot].grade, centres, scores: scoresOf(outputs, fine, linear), ...gauge.measure(coarse) };
      }),
    );
  }
}
