import { spanOf } from "../../verdict/shown-value.js";
import { type Content, type Markup, markup } from "../kit/markup.js";
import { status, tableMarkup, textTable } from "./cells.js";
import { type Chart, type LayerRow, plannedText } from "./chart.js";
import { TRACK_STATES, trackRuns } from "./map-figure.js";
import { STATES } from "./words.js";

/** What the table of layers can be narrowed to. */
export const FILTERS: Record<string, (layer: LayerRow) => boolean> = {
  "All layers": () => true,
  "Layers at fault": ({ decision }) => decision !== null,
  Failed: ({ verdict }) => verdict === "fail",
  Inconclusive: ({ verdict }) => verdict === "inconclusive" || verdict === "missing",
  Passed: ({ verdict }) => verdict === "pass",
  "Awaiting review": ({ decision }) => decision === "open",
  Reviewed: ({ review }) => review !== "",
};

/** Finds a layer by its number, or by words in all that is shown of it. */
export function finder(typed: string): (row: LayerRow, part: string | null) => boolean {
  if (/^\d+$/.test(typed)) return ({ layer }) => layer === Number(typed);
  const words = typed.toLowerCase().split(/\s+/);
  return ({ verdict, decision, planned, label, reason, reviewer, review }, part) => {
    const shown = [
      part,
      STATES[verdict].word,
      decision && STATES[decision].word,
      planned,
      label,
      reason,
      reviewer,
      review,
    ];
    const text = shown.join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  };
}

const button = (action: string, label: string): Markup =>
  markup`<button type="button" id="${action}">${label}</button>`;

export function chartControls(parts: readonly (string | null)[]): Markup {
  const options = parts.map((part) => markup`<option>${part}</option>`);
  return markup`<div class="controls">
${parts.length > 1 && markup`<label>Part <select id="part">${options}</select></label>`}
<label>Layer <input id="layer" type="number" step="1"></label>
<span>${button("previous-fault", "Previous fault")}${button("next-fault", "Next fault")}</span>
<span>${button("zoom-in", "Zoom in")}${button("zoom-out", "Zoom out")}${button("zoom-all", "Whole")}</span></div>
<p id="finding" aria-live="polite"></p>
<div id="chart" tabindex="0" role="group" aria-label="Chart of layers. The arrow keys step through them."><div id="drawing"></div><div id="cursor"></div><div id="brush" hidden></div><div id="tip" hidden></div></div>
<div id="detail" aria-live="polite"></div>`;
}

export function tableControls(): Markup {
  return markup`<div class="controls">
<label>Show <select id="filter">${Object.keys(FILTERS).map((name) => markup`<option>${name}</option>`)}</select></label>
<label>Find <input id="find" type="search"></label>
<span>${button("previous-rows", "Back")}${button("next-rows", "More")}</span><span id="shown" aria-live="polite"></span></div>
<div id="rows"></div>`;
}

function readingOf({ value, low, high, label }: LayerRow, unit?: string): string {
  if (value === null) return label ?? "";
  const interval = low === null || high === null ? "" : ` (${spanOf([low, high])})`;
  return `${spanOf([value])}${unit ? ` ${unit}` : ""}${interval}`;
}

export function layerSummary(row: LayerRow, { unit }: Chart): Markup {
  const height = row.height !== null && `, ${spanOf([row.height])} mm up`;
  const planned = `${plannedText(row)}${unit && row.target !== null ? ` ${unit}` : ""}`;
  return markup`<p><b>Layer ${row.layer}${height}</b> ${status(STATES[row.verdict])}</p>
<p>Planned: ${planned}. Read: ${readingOf(row, unit) || "nothing"}.</p>`;
}

export function layerDetail(row: LayerRow, chart: Chart): Content {
  const runs = trackRuns(row).map(({ state, start, end }) => {
    const { label, colour } = TRACK_STATES[state];
    return markup`<span title="${label}" style="background:${colour};width:${end - start}%"></span>`;
  });
  return [
    layerSummary(row, chart),
    markup`<p>${row.reason}</p>`,
    row.decision &&
      markup`<p>Disposition: ${status(STATES[row.decision])} ${row.review && `${row.reviewer}: ${row.review}`}</p>`,
    runs.length > 0 &&
      markup`<div class="strip">${runs}</div><small>Its tracks in scan order, coloured as in the map.</small>`,
  ];
}

export function layerTable(
  found: readonly { row: LayerRow; part: string | null }[],
  { unit, layers }: Chart,
  hasParts: boolean,
): Markup {
  const rows = found.map(({ row, part }) => ({ ...row, part }));
  return tableMarkup(
    textTable(rows, [
      hasParts && { heading: "Part", cell: ({ part }) => part ?? "" },
      { heading: "Layer", cell: ({ layer, part }) => ({ layers: { part, ranges: [[layer, layer]] } }) },
      layers.some(({ height }) => height !== null) && {
        heading: "Height",
        note: "mm",
        numeric: true,
        cell: ({ height }) => (height === null ? "" : spanOf([height])),
      },
      { heading: "Verdict", cell: ({ verdict }) => STATES[verdict] },
      { heading: "Planned", note: unit, cell: plannedText },
      {
        heading: "Read",
        note: unit,
        cell: ({ value, label }) => (value === null ? (label ?? "") : spanOf([value])),
      },
      { heading: "Why", wide: true, cell: ({ reason }) => reason },
      { heading: "Disposition", cell: ({ decision }) => (decision ? STATES[decision] : "") },
    ]),
  );
}
