import { once } from "node:events";
import { statSync } from "node:fs";
import { InputError } from "../base/errors.js";
import type { JobOptions } from "../base/job.js";
import { type Broker, type BrokerOptions, readBroker } from "../monitor/outputs/broker.js";
import { BrokerLink } from "../monitor/outputs/broker-link.js";
import { Site, type SiteOptions } from "../monitor/server/site.js";
import { Archive, type ListedBuild } from "./archive.js";
import { type Printer, withRecord } from "./printer.js";
import { Printers } from "./printers.js";
import { fleetRoutes } from "./routes.js";

const TOPICS = ["alloyscope/+/standing", "alloyscope/+/status", "alloyscope/+/alarms"];

export interface FleetOptions extends JobOptions, SiteOptions, BrokerOptions {}

/** The fleet's page at work. */
export interface Fleet {
  url: string;
  printers(): Printer[];
  /** Those that have been read so far, the latest printed first. */
  builds(): ListedBuild[];
  /** `signal` does the same. */
  stop(): Promise<void>;
  /** Settles once it has stopped. */
  closed: Promise<void>;
}

/** Follows the monitors on a broker. It publishes nothing. */
function listenTo(broker: Broker, printers: Printers, onWarning: (message: string) => void): BrokerLink {
  const link = new BrokerLink(broker, { resubscribe: false }, onWarning);
  link.client.on("message", (topic, payload, { retain }) => printers.receive(topic, payload, retain));
  link.client.on("close", () => printers.loseTouch());
  link.client.on("connect", () =>
    link.client.subscribe(TOPICS, { qos: 1 }, (error) => {
      if (!error || !link.client.connected) return;
      link.trouble = `The broker at ${broker.url} refuses the printers' topics (${error.message}). Correct its access list.`;
      onWarning(link.trouble);
    }),
  );
  return link;
}

/** Serves the page of the records under `folders`, and of the printers on the broker or the `given` ones that are followed by other means. */
export async function startFleet(folders: readonly string[], options: FleetOptions, given?: Printers): Promise<Fleet> {
  const { mqtt, mqttUsername: username, mqttPassword: password, onWarning = () => {} } = options;
  if (mqtt === undefined && folders.length === 0)
    throw new InputError(
      "The fleet needs a broker for its printers, or folders of records.\nGive --mqtt, a folder, or both.",
    );
  const file = folders.find((folder) => !statSync(folder).isDirectory());
  if (file) throw new InputError(`${file} is a file, but the fleet needs a folder that holds records.`);
  const broker = mqtt === undefined ? undefined : readBroker(mqtt, { username, password });
  const site = new Site("fleet", options);
  await site.listen();

  const printers = given ?? (broker && new Printers(onWarning));
  const link = broker && printers && listenTo(broker, printers, onWarning);
  const archive = new Archive(folders, site.closing);
  const view = {
    printers: (): Printer[] | null =>
      printers?.all().map((printer) => withRecord(printer, archive.recordOf(printer.machine, printer.build))) ?? null,
    troubles: (): string[] => [link?.trouble, archive.trouble].flatMap((trouble) => trouble ?? []),
    archive,
  };
  site.serve(fleetRoutes(site, view), onWarning);
  const following = archive.follow();

  const stopping = new AbortController();
  const signal = AbortSignal.any([stopping.signal, options.signal ?? []].flat());
  async function run(): Promise<void> {
    if (!signal.aborted) await once(signal, "abort");
    await Promise.all([site.close(), link?.client.endAsync(true), following]);
  }
  const closed = run();
  const stop = (): Promise<void> => {
    stopping.abort();
    return closed;
  };
  return { url: site.url, printers: () => view.printers() ?? [], builds: () => archive.builds, stop, closed };
}
