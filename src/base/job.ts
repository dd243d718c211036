import { setImmediate } from "node:timers/promises";

export interface Progress {
  /** What is being done, such as "Training". */
  stage: string;
  done: number;
  total: number;
  /** A few words beside the bar, such as the latest loss. */
  detail?: string;
}

/** What every job takes. */
export interface JobOptions {
  onProgress?: (progress: Progress) => void;
  /** Is told of anything that the user should know and that does not stop the job. */
  onWarning?: (message: string) => void;
  /** Stops the job, leaving nothing half-written. */
  signal?: AbortSignal;
}

/** What every job that writes takes. */
export interface OutputOptions extends JobOptions {
  /** Replace an earlier output of alloyscope at `out`. */
  force?: boolean;
}

/** Reports progress and lets the event loop turn, so that a long computation still responds to Ctrl-C. */
export async function reportProgress(options: JobOptions, progress: Progress): Promise<void> {
  options.onProgress?.(progress);
  await setImmediate();
  options.signal?.throwIfAborted();
}
