import { Hono } from "hono";
import { groupBy } from "../base/lists.js";
import { Errands } from "../monitor/server/errands.js";
import { type Metric, printerMetrics, sendMetrics } from "../monitor/server/metrics.js";
import type { Site } from "../monitor/server/site.js";
import type { Archive } from "./archive.js";
import type { Printer } from "./printer.js";
import { latestChanges, trendsOf } from "./trends.js";

/** A report has scripts of its own. They run apart from this site, and can reach nothing. */
const REPORT_POLICY =
  "sandbox allow-scripts allow-downloads allow-modals; default-src 'none'; frame-ancestors 'none'; " +
  "script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:; font-src data:";

export interface FleetView {
  /** Null without a broker. */
  printers(): Printer[] | null;
  troubles(): string[];
  archive: Archive;
}

/** What the page asks for, several times a second. */
export interface FleetNews {
  /** To give as `since` the next time. */
  mark: number;
  machines: string[] | null;
  /** Those that have changed. */
  printers: Printer[];
  troubles: string[];
  archive: Pick<Archive, "version" | "unread">;
}

function fleetMetrics(view: FleetView): Metric[] {
  const printers = view.printers() ?? [];
  const trends = [...trendsOf(view.archive.builds)];
  const latest = trends.map(([, builds]) => builds[builds.length - 1]);
  const changes = trends.flatMap(([machine, builds]) => latestChanges(builds).map((own) => ({ machine, ...own })));
  const gauge = (name: string, help: string, samples: Metric["samples"]): Metric => ({ name, help, samples });
  return [
    ...printerMetrics(printers),
    gauge(
      "heard_timestamp_seconds",
      "The last sign of life of the machine's monitor.",
      printers.flatMap(({ machine, heardAt }) => (heardAt ? [[{ machine }, Date.parse(heardAt) / 1000]] : [])),
    ),
    gauge(
      "builds",
      "Ended builds in the folders of records.",
      trends.flatMap(([machine, builds]) =>
        [...groupBy(builds, ({ verdict }) => `${verdict}`)].map(([verdict, same]) => [
          { machine, verdict },
          same.length,
        ]),
      ),
    ),
    gauge(
      "offset",
      "Measured less planned composition, in the machine's latest build.",
      latest.flatMap(({ machine = "", offset }) => (offset === undefined ? [] : [[{ machine }, offset]])),
    ),
    gauge(
      "sensor_level_ratio",
      "The latest estimate of a sensor's gain, against calibration.",
      changes.map(({ machine, sensor, gain }) => [{ machine, sensor }, gain]),
    ),
    gauge(
      "sensor_changed",
      "1 if, by the latest estimate, the sensor has changed since calibration.",
      changes.map(({ machine, sensor, hasChanged }) => [{ machine, sensor }, Number(hasChanged)]),
    ),
    gauge("fleet_troubles", "Above 0 if the broker or a folder is out of reach.", [[{}, view.troubles().length]]),
  ];
}

/** Gives a function for the printers that have changed since a mark. Marks follow the clock, and so outlast a restart. */
function newsOf(view: FleetView): (since: number) => FleetNews {
  let seen = new Map<string, { text: string; mark: number }>();
  return (since) => {
    const [all, mark] = [view.printers(), performance.timeOrigin + performance.now()];
    seen = new Map(
      all?.map((printer) => {
        const [text, before] = [JSON.stringify(printer), seen.get(printer.machine)];
        return [printer.machine, before?.text === text ? before : { text, mark }];
      }),
    );
    const printers = all?.filter(({ machine }) => since > mark || (seen.get(machine)?.mark ?? 0) > since) ?? [];
    const { version, unread } = view.archive;
    return {
      mark,
      machines: all && [...seen.keys()],
      printers,
      troubles: view.troubles(),
      archive: { version, unread },
    };
  };
}

/** The API behind the fleet's page. None of it changes anything. */
export function fleetRoutes(site: Site, view: FleetView): Hono {
  const [errands, news] = [new Errands(site.closing), newsOf(view)];
  return new Hono()
    .get("/metrics", (context) => sendMetrics(context, fleetMetrics(view)))
    .get("/api/printers", (context) => context.json(view.printers() ?? []))
    .get("/api/builds", (context) => context.json(view.archive.builds))
    .get("/api/news", async (context) => {
      const since = Number(context.req.query("since")) || 0;
      if (since > 0) await site.beat();
      return context.json(news(since));
    })
    .get("/builds/:id", async (context) => {
      const build = view.archive.builds.find(({ id }) => id === context.req.param("id"));
      if (!build) return context.notFound();
      const headers = { "Content-Type": "text/html; charset=utf-8", "Content-Security-Policy": REPORT_POLICY };
      return context.body(await errands.report(build.record), 200, headers);
    });
}
