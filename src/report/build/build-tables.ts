import { count, listOf } from "../../base/wording.js";
import type { DecidedPart } from "../../record/disposition.js";
import type { BuildEvent, BuildSummary, PowderChange, SensorSummary, Stamped } from "../../verdict/qualification.js";
import { changeInFigures } from "../../verdict/sensor-changes.js";
import type { FaultCount, InputFile } from "../../verdict/verdict.js";
import { type Content, type Markup, markup } from "../kit/markup.js";
import { type Column, table } from "../kit/table.js";
import { rangeText, status } from "./cells.js";
import { rangesOf } from "./layer-tables.js";
import { eventInWords, timeOf } from "./words.js";

const MOST_ROWS = 40;
const MOST_INPUTS = 10;
const RECORD = "record.sqlite";

const FAULT_NAMES: Record<FaultCount["kind"], string> = {
  "non-finite": "Samples that are not numbers",
  dead: "No signal",
  clipped: "Clipped",
  noisy: "Noisy",
  gain: "Another gain",
  swapped: "Swapped channels",
  unknown: "Unlike the training signals",
  "stuck-trigger": "Stuck high",
};

function unbroken(text: Content): Markup {
  return markup`<span class="unbroken">${text}</span>`;
}

/** The first rows of a table, and where to find the rest. */
function shortTable<Row>(
  rows: readonly Row[],
  columns: (Column<Row> | false)[],
  rest: string,
  most = MOST_ROWS,
): Markup {
  const more = rows.length - most;
  return markup`${table(rows.slice(0, most), columns)}${more > 0 && markup`<p class="aside">And ${count(more, "more row")}: see ${rest}.</p>`}`;
}

function timing({ late, seenAt }: PowderChange): Markup {
  if (late === null) return status({ tone: "inconclusive", word: seenAt === null ? "Not seen" : "Uncertain" });
  if (late === 0) return status({ tone: "pass", word: "On time" });
  return status({ tone: "inconclusive", word: `${count(Math.abs(late), "layer")} ${late > 0 ? "late" : "early"}` });
}

export function powderChangeTable(parts: readonly DecidedPart[]): Markup {
  const changes = parts.flatMap(({ part, build }) =>
    build.summary.powderChanges.map((change) => ({ ...change, part })),
  );
  const { unit } = parts[0].build.model;
  // Where not all fit, those that were on time give way.
  const ordered =
    changes.length > MOST_ROWS ? changes.toSorted((a, b) => Number(a.late === 0) - Number(b.late === 0)) : changes;
  return shortTable(
    ordered,
    [
      parts.length > 1 && { heading: "Part", cell: ({ part }) => part },
      { heading: "From", note: unit, cell: ({ before }) => before },
      { heading: "To", note: unit, cell: ({ after }) => after },
      { heading: "Planned in layer", numeric: true, cell: ({ planned }) => rangeText(planned) },
      { heading: "Seen in layer", numeric: true, cell: ({ seenAt }) => seenAt ?? "–" },
      { heading: "Timing", cell: timing },
    ],
    "layers.csv",
  );
}

function health({ faults, layers }: SensorSummary, shareJudged: number): Markup {
  if (layers.length > 0) return status({ tone: "inconclusive", word: "Faults" });
  if (shareJudged === 0) return status({ tone: "inconclusive", word: "Not checked" });
  return status({ tone: "pass", word: faults.length > 0 ? "No layer affected" : "No fault seen" });
}

export function sensorTable({ sensors, shareJudged, sensorChanges = [] }: BuildSummary): Markup {
  const finding = ({ kind, count: times }: SensorSummary["faults"][number]): Markup =>
    markup`<div>${FAULT_NAMES[kind]}: ${count(times, kind === "stuck-trigger" ? "track" : "window")}</div>`;
  const changeOf = ({ sensor }: SensorSummary): string => {
    const change = sensorChanges.find((one) => one.sensor === sensor);
    return change ? changeInFigures(change) : "–";
  };
  return table(sensors, [
    { heading: "Sensor", cell: ({ sensor }) => sensor ?? "No single sensor" },
    { heading: "State", cell: (sensor) => health(sensor, shareJudged) },
    ...(sensorChanges.length > 0 ? [{ heading: "Since calibration", cell: changeOf }] : []),
    { heading: "Findings", cell: ({ faults }) => (faults.length > 0 ? faults.map(finding) : "–") },
    { heading: "Layers kept from passing", cell: ({ layers }) => listOf(rangesOf(layers).map(rangeText)) || "–" },
  ]);
}

export function eventTable(events: readonly Stamped<BuildEvent>[]): Markup {
  return shortTable(
    events.map((event) => {
      const words = eventInWords(event);
      const answered = event.kind === "operator" && event.alarm !== undefined ? ` · alarm of entry ${event.alarm}` : "";
      return { entry: event.entry, time: event.time, ...words, detail: words.detail + answered };
    }),
    [
      { heading: "Entry", numeric: true, cell: ({ entry }) => entry },
      { heading: "Time", cell: ({ time }) => unbroken(timeOf(time)) },
      { heading: "Layer", numeric: true, cell: ({ layer }) => layer ?? "–" },
      { heading: "Event", cell: ({ what }) => what },
      { heading: "Detail", cell: ({ detail }) => detail },
    ],
    RECORD,
  );
}

export function inputTable(inputs: readonly InputFile[]): Markup {
  return shortTable(
    inputs,
    [
      { heading: "Recording", cell: ({ file }) => markup`<code>${file}</code>` },
      { heading: "SHA-256", cell: ({ sha256 }) => unbroken(markup`<code>${sha256}</code>`) },
    ],
    RECORD,
    MOST_INPUTS,
  );
}
