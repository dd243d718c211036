import { setTimeout as sleep } from "node:timers/promises";
import { type BuildSetup, hasBodies } from "../build/set-up.js";
import { FilesSource } from "../build/sources/files.js";
import { FolderSource } from "../build/sources/folder.js";
import type { Source } from "../build/sources/source.js";
import { type StreamListener, StreamSource } from "../build/sources/stream.js";
import { openScorer } from "../model/scoring/open-scorer.js";
import type { WindowResult } from "../model/scoring/window-result.js";
import { rejectedParts } from "../record/disposition.js";
import { requireIdle } from "../record/folder.js";
import { type Action, act } from "./actions.js";
import { BuildState } from "./build-state.js";
import type { BuildFacts, MonitorEvent, Status } from "./events.js";
import { Journal } from "./journal.js";
import { LiveBuild } from "./live-build.js";
import { forgetLooseEnds, type OpenRecord, openRecord } from "./open-record.js";
import { type MonitorOptions, type MonitorSettings, monitorSettings } from "./options.js";
import { AlarmCommand } from "./outputs/alarm-command.js";
import { FlightRecorder } from "./recorder/flight-recorder.js";
import { Halt, type MonitorResult, runBuild } from "./run.js";
import { requireSameRecordings } from "./same-recordings.js";
import { SamplePort } from "./sample-port.js";
import { ScorerTap } from "./scorer-tap.js";
import type { Address } from "./server/access.js";
import { dashboardRoutes } from "./server/dashboard.js";
import { Site } from "./server/site.js";

/** A page that is open when the build ends still needs the report, and to acknowledge alarms. */
const LINGER_MINUTES = 10;

/** A monitor at work. Listeners that are added as soon as it is given miss nothing. */
export interface Monitor {
  /** The dashboard. */
  url: string;
  /** Where samples are taken, with `listen`. */
  sampleAddress: Address | null;
  isResumed: boolean;
  status(): Status;
  /** Is given each event once it is on the disk. */
  onEvent(listener: (event: MonitorEvent) => void): void;
  /** Is given each window's result as soon as it is known. */
  onWindow(listener: (window: WindowResult) => void): void;
  /** Records what the operator does, and does it. Throws an InputError if it cannot be done. */
  act(action: Action): void;
  /** Stops without ending the build, so that the same call resumes it. `signal` does the same. */
  stop(): Promise<MonitorResult>;
  /** Settles once the monitor has let go of its ports and its record. It rejects if the monitor could not go on. */
  result: Promise<MonitorResult>;
}

/** What has been opened. It is closed in the opposite order. */
type Closers = (() => unknown)[];

async function closeAll(closers: Closers): Promise<void> {
  const last = closers.pop();
  if (!last) return;
  try {
    await last();
  } finally {
    await closeAll(closers);
  }
}

function openSource(
  build: LiveBuild,
  { source, silence }: MonitorSettings,
  { layerPattern, firstLayer }: MonitorOptions,
  { isResumed, writer, recorded }: OpenRecord & { recorded: Set<string> },
  samplePort: SamplePort,
  listener: StreamListener | undefined,
): Source {
  if (source.kind === "replay") return new FilesSource(build, { ...source, firstLayer });
  if (source.kind === "watch")
    return new FolderSource(build, { ...source, layerPattern, silence, earlier: writer.layerInputs(), recorded });
  const senders = source.kind === "stdin" ? source.input : samplePort;
  return new StreamSource(build, { layout: source.layout, senders, isResumed, listener });
}

/** Connects the broker and the alarm command. Gives a function that closes them, and says whether all was delivered. */
async function connectOutputs(
  build: LiveBuild,
  { broker }: MonitorSettings,
  onAlarm?: string,
): Promise<() => Promise<boolean>> {
  const publisher = broker && new (await import("./outputs/mqtt.js")).MqttPublisher(build, broker);
  const command = onAlarm === undefined ? undefined : new AlarmCommand(onAlarm, build.warn);
  build.journal.subscribe((event) => {
    if (event.event === "alarm") command?.run({ ...event, machine: build.facts.machine });
  });
  return async () => (await Promise.all([publisher?.close() ?? true, command?.close()]))[0];
}

async function start(setup: BuildSetup, options: MonitorOptions, closers: Closers): Promise<Monitor> {
  const { model, plan } = setup;
  const { out, token, onWarning = () => {} } = options;
  const site = new Site("dashboard", options);
  const settings = monitorSettings(options, model.rig);
  requireIdle(out);

  // The ports come before the record, so that a port in use leaves nothing behind.
  const samplePort = new SamplePort(token, onWarning);
  closers.push(
    () => samplePort.close(),
    () => site.close(),
  );
  await site.listen();
  const { kind } = settings.source;
  const sampleAddress = settings.source.kind === "listen" ? await samplePort.listen(settings.source.address) : null;
  const isStream = kind === "stdin" || kind === "listen";
  // A stream brings a window at a time, and waking a second thread for it takes longer than scoring it.
  const threads = options.threads ?? (isStream ? 1 : undefined);
  const tap = new ScorerTap(await openScorer(model, { threads, keepsSamples: hasBodies(setup) }), model);
  closers.unshift(() => tap.close());
  const record = await openRecord(setup, options, settings);
  const { writer, isResumed } = record;
  closers.unshift(() => writer.close());

  const { recorded, caveats } = await requireSameRecordings(writer, settings.source, model.rig, options);
  const { started, meta } = record.earlier;
  const { machine, silence } = settings;
  const facts: BuildFacts = {
    machine,
    build: started,
    url: site.publicUrl as string,
    source: kind,
    canSetLayer: isStream,
    excerptLength: tap.oscilloscope.length,
    out,
    plan,
    rejected: rejectedParts(record.earlier),
    plans: setup.plate.parts && setup.plate.plans,
    grades: model.grades,
    unit: model.unit,
    meta,
  };
  const [halt, journal, state] = [new Halt(), new Journal(writer), new BuildState(setup, options.firstLayer)];
  const build = new LiveBuild(setup, {
    facts,
    journal,
    state,
    tap,
    plateMap: record.earlier.plateMap,
    onWarning,
    onFailure: (error) => halt.fail(error),
  });
  // The record keeps its first --meta, but a process that changed at a restart is as strange to the model.
  if (!state.summary) for (const caveat of [...setup.caveats, ...caveats]) build.caveat(caveat);
  const { keeping } = settings;
  const recorder =
    keeping && "layout" in settings.source ? new FlightRecorder(build, settings.source.layout, keeping) : undefined;
  closers.push(() => recorder?.close());
  build.onScored = (scored) => recorder?.mark(scored);
  const source = openSource(build, settings, options, { ...record, recorded }, samplePort, recorder);
  const perform = (request: unknown): void => act(build, source, request, () => halt.end());
  site.serve(dashboardRoutes(site, build, perform), onWarning);
  const closeOutputs = await connectOutputs(build, settings, options.onAlarm);

  const stopping = new AbortController();
  const stop = (): void => {
    stopping.abort();
    halt.stop();
  };
  options.signal?.addEventListener("abort", stop);
  closers.push(() => options.signal?.removeEventListener("abort", stop));
  if (options.signal?.aborted) stop();

  async function linger(): Promise<void> {
    samplePort.close();
    const isKept = options.keepOpen || options.reopen;
    const until = performance.now() + LINGER_MINUTES * 60_000;
    const isWatched = (): boolean => state.summary !== null && !site.readers.isEmpty && performance.now() < until;
    if (!isKept && isWatched())
      onWarning(`The dashboard stays until its page is closed, for ${LINGER_MINUTES} minutes at most.`);
    while ((isKept || isWatched()) && !stopping.signal.aborted && !halt.failure) await sleep(100);
  }

  async function run(): Promise<MonitorResult> {
    let result: MonitorResult | undefined;
    try {
      result = await runBuild({ build, source, recorder, halt, silence, isResumed, linger });
    } finally {
      if ((await closeOutputs()) && result) forgetLooseEnds(out);
      // A record that could not be written cannot be tidied either, and the first error is the one to tell.
      await closeAll(closers).catch((error) => (result ? Promise.reject(error) : undefined));
    }
    return result;
  }
  const result = run();

  return {
    url: site.url,
    sampleAddress,
    isResumed,
    status: () => build.status(),
    onEvent: (listener) => void journal.subscribe(listener),
    onWindow: (listener) => void tap.windows.on("window", listener),
    act: perform,
    stop: () => {
      stop();
      return result;
    },
    result,
  };
}

/** Opens the ports, the record and the source. If any fails, all are closed again. */
export async function startMonitor(setup: BuildSetup, options: MonitorOptions): Promise<Monitor> {
  const closers: Closers = [() => setup.plate.close()];
  try {
    return await start(setup, options, closers);
  } catch (error) {
    await closeAll(closers);
    throw error;
  }
}
