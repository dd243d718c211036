import { standingOf } from "../verdict/standing.js";
import { type Printer, vouchedFor } from "./printer.js";
import type { PublishedAlarm, PublishedStanding, PublishedStatus } from "./published.js";

const MOST_ALARMS = 20;
/** A monitor sends its status every 10 s. */
const QUIET_SECONDS = 35;

/** What one monitor has said of its build. A status lists its open alarms, so no outage can lose one. */
export class PublishedBuild {
  private status: PublishedStatus;
  /** From the topic of alarms, where the status does not list them. */
  private alarms: PublishedAlarm[] = [];
  private heardAt: number | null = null;
  private isInTouch = false;

  constructor(readonly build: string | undefined) {
    this.status = { build, state: "alarm" };
  }

  private get isFresh(): boolean {
    return this.isInTouch && Date.now() - (this.heardAt ?? 0) <= 1000 * QUIET_SECONDS;
  }

  get isRunning(): boolean {
    return this.isFresh && this.status.state !== "ended" && this.status.state !== "stopped";
  }

  loseTouch(): void {
    this.isInTouch = false;
  }

  receiveStatus(status: PublishedStatus, isRetained: boolean): void {
    const { time, entry = 0 } = status;
    if (status.state === "offline") {
      // A will says only that, so what was known of the build stays.
      this.status = { ...this.status, ...status };
      this.loseTouch();
      return;
    }
    // A broker that is back repeats what it kept, and the monitor may have ended or died meanwhile.
    if (isRetained && time && time <= (this.status.time ?? "") && entry <= (this.status.entry ?? 0)) return;
    this.status = status;
    this.alarms = this.alarms.filter((alarm) => !status.alarms || alarm.entry > entry);
    this.heardAt = Math.min(Date.now(), isRetained && time ? Date.parse(time) : Infinity);
    this.isInTouch = true;
  }

  receiveAlarm(alarm: PublishedAlarm): void {
    const { status, alarms } = this;
    const isKnown =
      (status.alarms && alarm.entry <= (status.entry ?? 0)) || alarms.some(({ entry }) => entry === alarm.entry);
    if (!isKnown) this.alarms = [...alarms, alarm].slice(-MOST_ALARMS);
    this.heardAt = Date.now();
    this.isInTouch = true;
  }

  /** `kept` is the machine's retained standing, which tells what a will has replaced. */
  asPrinter(machine: string, kept: PublishedStanding | undefined): Printer {
    const isNewer = kept?.build === this.build && (kept?.entry ?? 0) > (this.status.entry ?? 0);
    const { time: _, entry = 0, ...status } = { ...this.status, ...(isNewer && kept) };
    const newer = this.alarms.filter((alarm) => alarm.entry > entry);
    const unacknowledged = (status.unacknowledged ?? 0) + newer.length;
    const alarms = status.alarms ? [...status.alarms, ...newer] : this.alarms;
    const { counts } = status;
    const printer: Printer = {
      machine,
      ...(counts && !status.standing && standingOf({ counts, missing: 0, blocker: undefined })),
      ...status,
      ...(this.isRunning && newer.length > 0 && { state: "alarm", message: newer[newer.length - 1].message }),
      unacknowledged,
      alarms: unacknowledged > 0 ? alarms.slice(-Math.min(MOST_ALARMS, unacknowledged)) : [],
      heardAt: this.heardAt === null ? null : new Date(this.heardAt).toISOString(),
    };
    return vouchedFor(printer, this.isFresh);
  }
}
