import { isUnwatched } from "../monitor/events.js";
import { FINAL_STANDINGS } from "../verdict/standing.js";
import type { ListedBuild } from "./archive.js";
import type { PublishedAlarm, PublishedStatus } from "./published.js";

/** A printer as the fleet knows it: its monitor's status, with the alarms that have come since. */
export interface Printer extends Omit<PublishedStatus, "time" | "entry"> {
  machine: string;
  unacknowledged: number;
  /** The newest of the open ones, oldest first. */
  alarms: PublishedAlarm[];
  /** The last sign of life. */
  heardAt: string | null;
  /** Its build's report on the fleet's site, if the record lies in the fleet's folders. */
  report?: string;
}

/** Bad news holds for good. Good news holds only while the build is watched, and an address while its monitor is connected. */
export function vouchedFor(printer: Printer, isInTouch: boolean): Printer {
  const { verdict, state, standing, isCaveatOnly } = printer;
  const now = { ...printer, url: isInTouch && state !== "stopped" ? printer.url : undefined };
  if (verdict || state === "ended") return { ...now, state: "ended" };
  if (!isInTouch && state !== "stopped" && state !== "offline")
    Object.assign(now, { state: "offline", message: "Nothing comes from its monitor. This is out of date." });
  const isGoodNews = standing === "can-pass" || isCaveatOnly;
  return isGoodNews && isUnwatched(now.state, now.sensors)
    ? { ...now, standing: undefined, reason: undefined, isCaveatOnly: false }
    : now;
}

/** A record tells how a build ended, even if the broker was never told. */
export function withRecord(printer: Printer, record: ListedBuild | undefined): Printer {
  if (!record) return printer;
  const [{ verdict, reason, findings, findingCount }, report] = [record, `builds/${record.id}`];
  if (!verdict) return { ...printer, report };
  const ending = { verdict, reason, message: reason, standing: FINAL_STANDINGS[verdict], isCaveatOnly: false };
  return {
    ...printer,
    ...(!printer.verdict && ending),
    state: "ended",
    isRejected: record.disposition === "rejected",
    findings,
    findingCount,
    report,
  };
}

/** Higher for those who need a person sooner. */
export function urgency(printer: Printer): number {
  const { state, standing, isCaveatOnly, unacknowledged } = printer;
  if (state === "ended") return unacknowledged > 0 ? 3 : 0;
  if (unacknowledged > 0) return 6;
  if (standing === "failed") return 5;
  if (isUnwatched(state, printer.sensors) || state === "uncertain") return 4;
  return standing === "can-pass" || isCaveatOnly ? 2 : 3;
}
