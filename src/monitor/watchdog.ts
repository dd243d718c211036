import type { Liveness } from "../build/sources/source.js";
import { gapDetector } from "./gap-detector.js";
import type { LiveBuild } from "./live-build.js";

const TICK_SECONDS = 0.2;
/** After the plan's last layer, so many times the slowest layer so far must pass without another. */
const LAYERS_OF_QUIET = 2;
const LEAST_QUIET_SECONDS = 2;

/**
 * Raises an alarm when the source is quiet for longer than `silence` seconds. Once every planned layer is on record,
 * quiet means that the build is over instead. Gives a function that calls the watch off.
 */
export function startWatchdog(build: LiveBuild, source: Liveness, silence: number, onOver: () => void): () => void {
  const { state } = build;
  let tickedAt = performance.now();
  /** Quiet before this time does not count: the build was paused, or this process was not listening. */
  let excusedUntil = tickedAt;
  let alarmedAt = tickedAt;
  /** A resumed build has begun, and is still silent if it was. */
  const [startedAt, hasBegun] = [tickedAt, state.highest > -Infinity || state.silence !== null];
  let hasAlarmed = state.silence !== null;
  let verdictAt = tickedAt;
  let slowestLayer = 0;
  const checkGaps = gapDetector(build, source);

  const unsubscribe = build.journal.subscribe((event) => {
    const now = performance.now();
    if (event.event === "layer") [slowestLayer, verdictAt] = [Math.max(slowestLayer, (now - verdictAt) / 1000), now];
    if (event.event === "operator" && event.action === "set-layer") [excusedUntil, hasAlarmed] = [now, false];
  });

  function tick(): void {
    const now = performance.now();
    const late = (now - tickedAt) / 1000 - TICK_SECONDS;
    tickedAt = now;
    if (late > 1) source.stall?.(late);
    if (late > 1 || state.isPaused) excusedUntil = now;
    const activeAt = source.activeAt ?? (hasBegun ? startedAt : null);
    if (activeAt === null) return;
    if (hasAlarmed && activeAt > alarmedAt) {
      hasAlarmed = false;
      state.endSilence();
    }
    checkGaps();

    const quiet = (now - Math.max(activeAt, excusedUntil)) / 1000;
    const limit = silence + source.allowance;
    const enough = Math.min(limit, Math.max(LEAST_QUIET_SECONDS, LAYERS_OF_QUIET * slowestLayer));
    if (state.awaited.size === 0 && !source.isBusy && quiet > enough) onOver();
    else if (!hasAlarmed && quiet > limit) {
      [hasAlarmed, alarmedAt] = [true, now];
      state.silence = source.fallSilent(quiet);
      if (state.awaited.size > 0) build.alarm({ kind: "silence", layer: null, message: state.silence });
    }
  }

  const timer = setInterval(tick, TICK_SECONDS * 1000);
  return () => {
    clearInterval(timer);
    unsubscribe();
  };
}
