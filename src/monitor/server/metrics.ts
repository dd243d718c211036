import type { Context } from "hono";
import { STANDINGS } from "../../verdict/standing.js";
import { STATES, type Status } from "../events.js";

type Sample = [labels: Record<string, string>, value: number];

/** A gauge, without the prefix of its name. */
export interface Metric {
  name: string;
  help: string;
  samples: Sample[];
}

/** What both a monitor and the fleet know of a printer. */
type Gauged = Pick<Status, "machine"> &
  Partial<Pick<Status, "standing" | "layer" | "counts" | "unacknowledged">> & {
    state: string;
    sensors?: { name: string; state: string }[];
  };

const plain = (value: number | undefined): Sample[] => (value === undefined ? [] : [[{}, value]]);

function oneOf(label: string, all: readonly string[], present: string | undefined): Sample[] {
  return present === undefined ? [] : all.map((each) => [{ [label]: each }, Number(each === present)]);
}

/** The same series from a monitor and from the fleet, so that one alerting rule serves both. */
export function printerMetrics(printers: readonly Gauged[]): Metric[] {
  const metric = (name: string, help: string, samplesOf: (printer: Gauged) => Sample[]): Metric => ({
    name,
    help,
    samples: printers.flatMap((printer) =>
      samplesOf(printer).map(([labels, value]): Sample => [{ machine: printer.machine, ...labels }, value]),
    ),
  });
  return [
    metric("standing", "1 for the standing of the build so far.", ({ standing }) =>
      oneOf("standing", STANDINGS, standing),
    ),
    metric("state", "1 for the state of the moment.", ({ state }) => oneOf("state", [...STATES, "offline"], state)),
    metric("layer", "The layer that is being printed, or is next.", ({ layer }) => plain(layer)),
    metric("layers", "Layers of this build, each by its worst verdict.", ({ counts = {} }) =>
      Object.entries<number>(counts).map(([verdict, amount]) => [{ verdict }, amount]),
    ),
    metric("open_alarms", "Alarms that nobody has acknowledged.", ({ unacknowledged }) => plain(unacknowledged)),
    metric("sensor_faulty", "1 if the sensor is faulty now.", ({ sensors = [] }) =>
      sensors.map(({ name, state }) => [{ sensor: name }, Number(state === "faulty")]),
    ),
  ];
}

function labelText([name, value]: [string, string]): string {
  return `${name}="${value.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
}

/** Answers in Prometheus's text format. Its client library would add 5 MB to the install for these few lines. */
export function sendMetrics(context: Context, metrics: readonly Metric[]): Response {
  const lines = metrics.flatMap(({ name, help, samples }) => [
    `# HELP alloyscope_${name} ${help}`,
    `# TYPE alloyscope_${name} gauge`,
    ...samples.map(([labels, value]) => {
      const pairs = Object.entries(labels).map(labelText).join(",");
      return `alloyscope_${name}${pairs && `{${pairs}}`} ${value}`;
    }),
  ]);
  return context.body(`${lines.join("\n")}\n`, 200, { "Content-Type": "text/plain; version=0.0.4; charset=utf-8" });
}
