import type { PublishedFinding } from "../../src/fleet/published.js";
import { layerAddress } from "../../src/report/build/words.js";
import { type Markup, markup } from "../../src/report/kit/markup.js";

/** A line for each, which opens `report` at it. Without a report, it leads to `otherwise`. */
export function findingItems(findings: readonly PublishedFinding[], report?: string, otherwise?: string): Markup[] {
  return findings.map(({ layer, part, body, message }) => {
    const link = report ? report + layerAddress(layer, body ?? part ?? null) : otherwise;
    return markup`<li>${link ? markup`<a class="finding" href="${link}">${message}</a>` : message}</li>`;
  });
}
