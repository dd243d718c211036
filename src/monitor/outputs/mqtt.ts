import { readFileSync } from "node:fs";
import { rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { MonitorEvent, Status } from "../events.js";
import type { LiveBuild } from "../live-build.js";
import { digestOf } from "../server/access.js";
import { type Broker, topicOf } from "./broker.js";
import { BrokerLink } from "./broker-link.js";
import { SizeLimit } from "./size-limit.js";

const CURSOR_FILE = ".mqtt-delivered";
const HEARTBEAT_SECONDS = 10;
const RETRY_SECONDS = 2;
const CLOSING_SECONDS = 3;
const STREAMS = ["layers", "alarms", "events"] as const;

type Stream = (typeof STREAMS)[number];
type Subtopic = Stream | "status" | "standing";

function streamOf({ event }: MonitorEvent): Stream {
  return event === "layer" ? "layers" : event === "alarm" ? "alarms" : "events";
}

/** What must outlast a monitor. The will takes the place of its status, and is fixed when it connects. */
function standingIn(status: Status): object {
  const { standing, reason, isCaveatOnly, verdict, unacknowledged, alarms, findings, findingCount, meta } = status;
  return { standing, reason, isCaveatOnly, verdict, unacknowledged, alarms, findings, findingCount, meta };
}

/**
 * Publishes the record's events in order and at least once. How far it has got is kept beside the record, for each
 * topic, so that one which the broker denies holds up no other.
 */
export class MqttPublisher {
  private readonly link: BrokerLink;
  private readonly topic: string;
  private readonly cursorFile: string;
  /** What the cursors count for: this record, on this broker, under this topic. */
  private readonly route: string;
  private readonly delivered: Record<Stream, number>;
  private readonly refusals = new Map<Subtopic, { message: string; at: number }>();
  private readonly limit = new SizeLimit();
  private lastStatus = { text: "", at: 0 };
  private lastStanding = "";
  private hasShortened = false;
  private isClosing = false;
  private isClosed = false;
  private readonly pumping: Promise<void>;

  constructor(
    private readonly build: LiveBuild,
    private readonly broker: Broker,
  ) {
    const { machine, build: started, out } = build.facts;
    this.topic = topicOf(machine);
    this.cursorFile = join(out, CURSOR_FILE);
    this.route = digestOf(`${started} ${broker.url} ${this.topic}`);
    this.delivered = { layers: 0, alarms: 0, events: 0, ...this.readCursors() };
    const message = "The monitor has lost touch with the broker, or has died.";
    const payload = Buffer.from(JSON.stringify({ machine, build: started, state: "offline", message }));
    const will = { topic: `${this.topic}/status`, payload, qos: 1, retain: true } as const;
    // A restarted monitor takes over from its old connection, whose will thus cannot come late.
    this.link = new BrokerLink(broker, { clientId: `alloyscope${this.route.slice(0, 13)}`, will }, build.warn);
    this.link.client.on("connect", () => {
      this.lastStatus.text = "";
      this.lastStanding = "";
    });
    // The client would send it again before all else, even if it is what the broker cannot take.
    this.link.client.on("close", () => this.link.client.removeOutgoingMessage(this.link.client.getLastMessageId()));
    build.troubles.push(() => this.link.trouble ?? [...this.refusals.values()].map(({ message }) => message).join(" "));
    this.pumping = this.pump();
  }

  /** Waits a little for the broker, and says whether it has everything. */
  async close(): Promise<boolean> {
    this.isClosing = true;
    const timeout = sleep(CLOSING_SECONDS * 1000, false, { ref: false });
    const hasAnswered = await Promise.race([this.pumping.then(() => true), timeout]);
    this.isClosed = true;
    await this.link.client.endAsync(!hasAnswered);
    const isDone = hasAnswered && this.refusals.size === 0;
    if (!isDone) this.build.warn(`The broker at ${this.broker.url} lacks some events. The same command delivers them.`);
    return isDone;
  }

  private readCursors(): Partial<Record<Stream, number>> {
    try {
      const { route, delivered } = JSON.parse(readFileSync(this.cursorFile, "utf8"));
      return route === this.route ? delivered : {};
    } catch {
      return {};
    }
  }

  private async saveCursors(): Promise<void> {
    const partial = `${this.cursorFile}.partial`;
    try {
      await writeFile(partial, JSON.stringify({ route: this.route, delivered: this.delivered }));
      await rename(partial, this.cursorFile);
    } catch {
      // A stale cursor costs only some repeats, and the alarm about a full disk must still go out.
    }
  }

  private async pump(): Promise<void> {
    const { journal } = this.build;
    while (!this.isClosed) {
      const [isLastRound, { head }] = [this.isClosing, journal];
      try {
        if (this.link.client.connected) {
          // Taken first, so that a status never tells of an event that is still to be sent.
          const status = this.build.status();
          await this.publishStanding(status);
          await this.publishEvents();
          if (isLastRound && journal.failure) await this.publishEvent(journal.failure);
          // The dashboard is about to close, and the next monitor may take its port.
          await this.publishStatus(isLastRound ? { ...status, url: undefined } : status);
          if (isLastRound) return;
        }
      } catch {
        // The connection dropped under a message, which is sent again in a later round.
      }
      if (journal.head === head) await journal.nextEvent(100);
    }
  }

  private isDue(subtopic: Subtopic): boolean {
    const refusedAt = this.refusals.get(subtopic)?.at ?? -Infinity;
    return this.isClosing || performance.now() - refusedAt >= RETRY_SECONDS * 1000;
  }

  private async publishEvents(): Promise<void> {
    const { delivered, build } = this;
    const due = new Set(STREAMS.filter((stream) => this.isDue(stream)));
    const reached = (): number => Math.min(...[...due].map((stream) => delivered[stream]));
    for (const { head } = build.journal; reached() < head && !this.isClosed; ) {
      const { events, next } = build.journal.page(reached());
      for (const event of events) {
        const stream = streamOf(event);
        if (!due.has(stream) || event.entry <= delivered[stream]) continue;
        if (await this.publishEvent(event)) delivered[stream] = event.entry;
        else due.delete(stream);
      }
      for (const stream of due) delivered[stream] = Math.max(delivered[stream], next);
      await this.saveCursors();
    }
  }

  private publishEvent(event: MonitorEvent): Promise<boolean> {
    const { machine, build } = this.build.facts;
    return this.publish(streamOf(event), { ...event, machine, build });
  }

  private async publishStanding(status: Status): Promise<void> {
    const [{ machine, build, entry }, standing] = [status, standingIn(status)];
    const text = JSON.stringify(standing);
    if (text === this.lastStanding || !this.isDue("standing")) return;
    if (await this.publish("standing", { machine, build, entry, ...standing })) this.lastStanding = text;
  }

  private async publishStatus(status: Partial<Status>): Promise<void> {
    const [text, at] = [JSON.stringify({ ...status, time: null }), performance.now()];
    const isNews = text !== this.lastStatus.text || at - this.lastStatus.at >= HEARTBEAT_SECONDS * 1000;
    if (isNews && this.isDue("status") && (await this.publish("status", status))) this.lastStatus = { text, at };
  }

  /** Says whether the broker took it. */
  private async publish(subtopic: Subtopic, body: Record<string, unknown>): Promise<boolean> {
    if (!this.link.client.connected) throw new Error("The connection has closed.");
    const [topic, fitted] = [`${this.topic}/${subtopic}`, this.limit.fit(body)];
    if (fitted !== body && !this.hasShortened)
      this.build.warn(`A message for ${topic} is too large for the broker. Such messages lose their largest fields.`);
    this.hasShortened ||= fitted !== body;
    try {
      const retain = subtopic === "status" || subtopic === "standing";
      await this.link.client.publishAsync(topic, JSON.stringify(fitted), { qos: 1, retain });
      this.limit.noteTaken(fitted);
    } catch (thrown) {
      const error = thrown as Error;
      if (!this.link.client.connected) {
        this.limit.noteLost(fitted);
        throw error;
      }
      if (/packet size/i.test(error.message) && this.limit.noteRefused(fitted)) return this.publish(subtopic, body);
      const message = `The broker refuses ${topic} (${error.message}). Its messages are kept: correct the broker's access list or limits.`;
      if (!this.refusals.has(subtopic)) this.build.warn(message);
      this.refusals.set(subtopic, { message, at: performance.now() });
      return false;
    }
    if (this.refusals.delete(subtopic)) this.build.warn(`The broker now takes ${topic}.`);
    return true;
  }
}
