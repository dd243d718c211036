import { join } from "node:path";
import { type Context, Hono } from "hono";
import { streamSSE } from "hono/streaming";
import { InputError } from "../../base/errors.js";
import { RECORD_FILE } from "../../record/format.js";
import { plateViews } from "../../report/plate/plate-views.js";
import type { News } from "../events.js";
import type { LiveBuild } from "../live-build.js";
import { usualSpans } from "../oscilloscope.js";
import { Errands } from "./errands.js";
import { sendEvents } from "./event-stream.js";
import type { ExcerptRequest } from "./excerpt.worker.js";
import { printerMetrics, sendMetrics } from "./metrics.js";
import type { Site } from "./site.js";

const MOST_STREAMS = 32;

function wholeNumber(text: string | undefined): number {
  if (!/^\d{1,15}$/.test(text ?? "0")) throw new InputError("The address needs a whole number from 0 up.");
  return Number(text ?? 0);
}

function newsOf(build: LiveBuild, after: number, sweep: number): News {
  const { oscilloscope } = build.tap;
  const trace = oscilloscope.sweeps > 0 && oscilloscope.sweeps !== sweep ? oscilloscope.latest() : null;
  return { status: build.status(), ...build.journal.page(after), sweep: oscilloscope.sweeps, trace };
}

function recordingOf({ journal: { writer }, facts }: LiveBuild, layer: number): { file: string; start: number } {
  const kept = writer.bodies("signals").findLast((signals) => signals.layer === layer);
  if (kept) return { file: join(facts.out, kept.file), start: kept.start };
  const input = writer.layerInputs().findLast((each) => each.layer === layer);
  if (!input) throw new InputError(`The record names no file with the signals of layer ${layer}.`);
  return { file: input.file, start: 0 };
}

function eventStreams(build: LiveBuild, closing: AbortSignal): (context: Context) => Response {
  let streams = 0;
  return (context) => {
    const { req } = context;
    const after = wholeNumber(req.header("last-event-id") ?? req.query("after"));
    if (streams >= MOST_STREAMS) return context.json({ error: `${MOST_STREAMS} streams are open already.` }, 503);
    // Hono answers HEAD with the handler of GET, and nobody would ever read or close that stream.
    if (req.method === "HEAD") return context.body(null);
    // nginx would hold events back until its buffer is full.
    context.header("X-Accel-Buffering", "no");
    return streamSSE(context, async (stream) => {
      streams++;
      try {
        await sendEvents(stream, build, { after, wantsTraces: req.query("traces") !== undefined, closing });
      } finally {
        streams--;
      }
    });
  };
}

/** The API behind the dashboard. */
export function dashboardRoutes(site: Site, build: LiveBuild, act: (request: unknown) => void): Hono {
  const { journal, facts } = build;
  const errands = new Errands(site.closing);
  return new Hono()
    .get("/report.html", async (context) => {
      const headers = { "Content-Type": "text/html", "Content-Disposition": 'attachment; filename="report.html"' };
      return context.body(await errands.report(join(facts.out, RECORD_FILE)), 200, headers);
    })
    .get("/metrics", (context) => sendMetrics(context, printerMetrics([build.status()])))
    .get("/api/build", (context) => context.json(facts))
    .get("/api/status", (context) => context.json(build.status()))
    .get("/api/record", (context) => context.json(journal.page(wholeNumber(context.req.query("after")))))
    .get("/api/windows/:entry", (context) =>
      context.json(journal.writer.windowsOf(wholeNumber(context.req.param("entry")))),
    )
    .get("/api/plate", (context) => {
      const choice = { layer: wholeNumber(context.req.query("layer")), part: context.req.query("part") };
      const scene = build.scene();
      return context.json({ views: scene ? plateViews(scene, choice).text : "" });
    })
    .get("/api/signals/:layer", async (context) => {
      const [layer, at] = [context.req.param("layer"), context.req.query("at")].map(wholeNumber);
      const request: ExcerptRequest = {
        ...recordingOf(build, layer),
        rig: build.model.rig,
        spans: usualSpans(build.model),
        at,
      };
      return context.body(await errands.run("excerpt", request), 200, { "Content-Type": "application/json" });
    })
    .get("/api/news", async (context) => {
      const [after, sweep] = ["after", "sweep"].map((name) => wholeNumber(context.req.query(name)));
      site.readers.note(context.req.query("reader"));
      if (!journal.isFarAhead(after)) await site.beat();
      return context.json(newsOf(build, after, sweep));
    })
    .post("/api/leave", (context) => {
      site.readers.note(context.req.query("reader"), true);
      return context.body(null, 204);
    })
    .get("/api/events", eventStreams(build, site.closing))
    .post("/api/actions", async (context) => {
      if (!context.req.header("content-type")?.startsWith("application/json"))
        return context.json({ error: "An action is sent as application/json." }, 415);
      act(await context.req.json().catch(() => null));
      return context.json(build.status());
    });
}
