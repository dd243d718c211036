import { InputError } from "../base/errors.js";
import { count, duration } from "../base/wording.js";
import type { Chunk } from "../recording/recording.js";
import { DEFAULT_LAYER_PAUSE, type Rig } from "../signal/rig.js";
import { findTracks, splitIntoLayers } from "../signal/tracks-and-layers.js";
import type { PlannedLayers, TrackLabel } from "./listing.js";

/** The label at a sample of a recording, or null where it is not trained on. Samples must be asked for in order. */
type LabelAt = (sample: number) => TrackLabel | null;

/**
 * Lays a plan's layers over one long recording, from the chunks of its trigger. A layer too many or too few would give
 * every later one its neighbour's label, so the count must be certain, and the plan's.
 */
export async function labelsOfLayers(
  { file, firstLayer, layers: labels }: PlannedLayers & { file: string },
  { trigger, rate, layerPause = DEFAULT_LAYER_PAUSE }: Rig,
  chunks: AsyncIterable<Chunk>,
): Promise<LabelAt> {
  const cannot = `${file} cannot be divided into the plan's ${count(labels.length, "layer")}`;
  if (!trigger) {
    if (labels.length === 1) return () => labels[0];
    throw new InputError(`${cannot}, as the rig has no trigger.\nGive a rig with one.`);
  }
  const tracks = await findTracks(chunks, trigger, rate);
  if (!tracks) throw new InputError(`${cannot}, as its trigger switches like a clock.\nCheck the trigger in the rig.`);
  const { layers, doubt } = splitIntoLayers(tracks, layerPause * rate, firstLayer);
  if (doubt) {
    throw new InputError(
      `${cannot} for certain. ${doubt}\nCheck layerPause in the rig, or save each layer as a file with its number.`,
    );
  }
  // Without any track, the signal path can better say what is wrong with the trigger.
  if (layers.length > 0 && layers.length !== labels.length) {
    throw new InputError(
      `${file} has ${count(layers.length, "layer")} between pauses of ${duration(layerPause)}, ` +
        `but the plan has ${labels.length}.\n` +
        "Check layerPause in the rig and --first-layer, and let the plan end where the recording does.",
    );
  }
  let index = 0;
  return (sample) => {
    while (index < layers.length && sample >= layers[index].start + layers[index].samples) index++;
    return index < layers.length && sample >= layers[index].start ? labels[index] : null;
  };
}
