import { EventEmitter } from "node:events";
import type { Entry, RecordWriter } from "../record/writer.js";
import { eventsOf, type Failure, type MonitorEvent, type RecordedEvent } from "./events.js";

const PAGE_ENTRIES = 200;

/**
 * Announces what the record holds, and so nothing before it is on the disk. The record is the only queue: a slow
 * browser or an absent broker keeps its place in it, and costs no memory.
 */
export class Journal {
  /** The latest entry that was announced. */
  head: number;
  failure: Failure | null = null;
  /** Is given each entry before its event is announced. Some have none. */
  onEntry?: (entry: Entry) => void;
  private readonly emitter = new EventEmitter<{ event: [MonitorEvent] }>().setMaxListeners(0);

  constructor(readonly writer: RecordWriter) {
    this.head = writer.lastEntry;
  }

  /** Gives a function that ends the subscription. */
  subscribe(listener: (event: MonitorEvent) => void): () => void {
    this.emitter.on("event", listener);
    return () => this.emitter.off("event", listener);
  }

  /** Lets `write` add to the record, and then announces what it added. */
  add(write: (writer: RecordWriter) => void): void {
    write(this.writer);
    // A listener may add entries of its own, which must not overtake these.
    for (let [next] = this.writer.entriesAfter(this.head, 1); next; [next] = this.writer.entriesAfter(this.head, 1)) {
      this.head = next.entry;
      this.onEntry?.(next);
      for (const event of eventsOf(next)) this.emitter.emit("event", event);
    }
  }

  announceFailure(message: string): void {
    const time = new Date().toISOString();
    this.failure = { event: "alarm", kind: "failure", layer: null, message, entry: null, time };
    this.emitter.emit("event", this.failure);
  }

  /** Some of the events that follow an entry, and the entry to go on from. */
  page(after: number): { events: RecordedEvent[]; next: number } {
    const entries = after < this.head ? this.writer.entriesAfter(after, PAGE_ENTRIES) : [];
    return { events: entries.flatMap(eventsOf), next: entries.at(-1)?.entry ?? after };
  }

  /** Whether more than a page follows this entry. */
  isFarAhead(after: number): boolean {
    return this.head - after > PAGE_ENTRIES;
  }

  /** Waits for the next event, but no longer than this. */
  nextEvent(milliseconds: number): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        unsubscribe();
        resolve();
      };
      const timer = setTimeout(wake, milliseconds);
      const unsubscribe = this.subscribe(wake);
    });
  }
}
