import { unescape as percentDecoded } from "node:querystring";
import { type Printer, urgency } from "./printer.js";
import type { PublishedStanding } from "./published.js";
import { PublishedBuild } from "./published-build.js";
import { readAlarm, readStanding, readStatus } from "./read-published.js";

const MOST_PRINTERS = 1000;
const MOST_BUILDS_A_NAME = 8;
const SHARED_NAME =
  "Several monitors have used this name at once, and the worst is shown. Give each its own --machine.";

/** The builds that were reported under one name. */
class Machine {
  kept: PublishedStanding | undefined;
  builds: PublishedBuild[] = [];
  private latest: PublishedBuild | undefined;
  /** Those that have run beside the latest. */
  private readonly rivals = new Set<PublishedBuild>();

  receive(id: string | undefined, tell: (build: PublishedBuild) => void): void {
    const build = this.builds.find((known) => known.build === id) ?? new PublishedBuild(id);
    const { latest, rivals } = this;
    const [wasRunning, isNew] = [build.isRunning, !this.builds.includes(build)];
    tell(build);
    this.builds = [build, ...this.builds.filter((other) => other !== build)].slice(0, MOST_BUILDS_A_NAME);
    if (build === latest) return;
    // The monitor of an ended build may stay open, and speak, while the next one is printed.
    if (build.isRunning && (wasRunning || latest?.isRunning) && !isNew) rivals.add(build);
    else if (!latest || build.isRunning || (isNew && (id ?? "") > (latest.build ?? ""))) {
      this.latest = build;
      rivals.clear();
    }
  }

  /** No monitor's good news may hide another's bad news. */
  asPrinter(machine: string): Printer | [] {
    const shown = this.builds.filter((build) => build === this.latest || build.isRunning || this.rivals.has(build));
    const gravity = (printer: Printer): number => urgency(printer) + (printer.standing === "failed" ? 10 : 0);
    const [worst, rival] = shown
      .map((build) => build.asPrinter(machine, this.kept))
      .sort((a, b) => gravity(b) - gravity(a) || `${a.build}`.localeCompare(`${b.build}`));
    return rival ? { ...worst, troubles: [SHARED_NAME, ...(worst.troubles ?? [])] } : (worst ?? []);
  }
}

/** What the monitors on a broker have said. */
export class Printers {
  private readonly machines = new Map<string, Machine>();
  private readonly warned = new Set<string>();

  constructor(private readonly onWarning: (message: string) => void) {}

  all(): Printer[] {
    return [...this.machines].flatMap(([name, machine]) => machine.asPrinter(name));
  }

  /** Once the broker was out of reach, no monitor counts as connected until it sends a status again. */
  loseTouch(): void {
    for (const { builds } of this.machines.values()) for (const build of builds) build.loseTouch();
  }

  /** The topic names the machine, as that is what a broker's access list can vouch for. */
  receive(topic: string, payload: Buffer, isRetained: boolean): void {
    const [, level, subtopic] = topic.split("/");
    const name = percentDecoded(level).slice(0, 200);
    const machine = this.machines.get(name) ?? new Machine();
    if (subtopic === "status" && payload.length === 0) this.machines.delete(name);
    else if (!this.machines.has(name) && this.machines.size >= MOST_PRINTERS)
      this.warnOnce(`Over ${MOST_PRINTERS} machines are on the broker, and the others are left out.`);
    else {
      this.machines.set(name, machine);
      if (subtopic === "standing") machine.kept = readStanding(payload);
      else if (subtopic === "alarms") {
        const alarm = readAlarm(payload);
        if (alarm) machine.receive(alarm.build, (own) => own.receiveAlarm(alarm));
      } else {
        const status = readStatus(payload);
        if (status) machine.receive(status.build, (own) => own.receiveStatus(status, isRetained));
        else this.warnOnce(`A status of ${name} is none that this alloyscope can read.`);
      }
    }
  }

  private warnOnce(message: string): void {
    if (this.warned.size < MOST_PRINTERS && !this.warned.has(message)) this.onWarning(message);
    if (this.warned.size < MOST_PRINTERS) this.warned.add(message);
  }
}
