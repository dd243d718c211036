import { type Markup, markup } from "../../src/report/kit/markup.js";
import { zoneOf } from "../../src/verdict/bodies.js";
import { type Finding, findingAt, findingBeside, type Position, worstFirst } from "../../src/verdict/findings.js";
import { find, onPress, show } from "../shared/dom.js";
import { verdictBadge } from "../shared/icons.js";
import { Pager } from "../shared/pager.js";
import type { BuildHistory } from "./history.js";

const ROWS_A_PAGE = 3;

function findingRow(finding: Finding, isChosen: boolean): Markup {
  const site = JSON.stringify({ part: zoneOf(finding), layer: finding.layer });
  return markup`<li class="finding">${verdictBadge(finding.verdict === "fail" ? "fail" : "inconclusive")}<button id="finding ${site}" class="plain" data-site="${site}" aria-current="${String(isChosen)}">${finding.message}</button></li>`;
}

/** What is wrong with the build so far, the worst first, and the buttons that step through it. */
export class FindingList {
  private readonly pager = new Pager("findings", ROWS_A_PAGE, () => this.update());

  constructor(
    private readonly history: BuildHistory,
    /** The layer that the reader has picked, if any. */
    private readonly picked: () => Position | undefined,
    open: (site: Position) => void,
  ) {
    onPress("site", (site) => open(JSON.parse(site)));
    onPress("fault", (which) => {
      const from = which === "first" ? undefined : picked();
      open(findingBeside(history.findings.list, from, which === "previous" ? -1 : 1) as Finding);
    });
  }

  update(): void {
    const [{ list }, at] = [this.history.findings, this.picked()];
    const chosen = at && findingAt(list, at);
    find("#faults").hidden = find("#findings-card").hidden = list.length === 0;
    show("#findings", markup`${this.pager.of(worstFirst(list)).map((one) => findingRow(one, one === chosen))}`);
  }
}
