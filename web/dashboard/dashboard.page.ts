import type { BuildFacts, News, Status } from "../../src/monitor/events.js";
import { markup } from "../../src/report/kit/markup.js";
import { zoneOf } from "../../src/verdict/bodies.js";
import { type Position, worstSite } from "../../src/verdict/findings.js";
import { redrawCharts } from "../shared/chart.js";
import { show } from "../shared/dom.js";
import { ask, Follower } from "../shared/follow.js";
import { wireTheme } from "../shared/header.js";
import { showStatus } from "./banner.js";
import { CompositionChart } from "./composition.js";
import { wireExcerpts } from "./excerpt.js";
import { FindingList } from "./findings.js";
import { BuildHistory } from "./history.js";
import { LayerDetail } from "./layer-detail.js";
import { layout } from "./layout.js";
import { Lists } from "./lists.js";
import { wireActions } from "./operator.js";
import { PlateCard } from "./plate.js";
import { ReportLink } from "./report-link.js";
import { SignalCharts } from "./signals.js";

const RELOAD_MILLISECONDS = 2000;

function start(facts: BuildFacts, first: Status): void {
  show("body", layout(facts));
  let [status, sweep] = [first, 0];
  const history = new BuildHistory(facts);
  const signals = new SignalCharts("#live-signals");
  const lists = new Lists(history);
  const detail = new LayerDetail(history, facts, (isPicked) => {
    composition.select(detail.selected, isPicked);
    plate?.update(detail.selected);
    findings.update();
  });
  const composition = new CompositionChart(facts, history, (layer) => detail.pick(layer));
  const open = (site: Position): void => {
    history.picked = zoneOf(site) ?? history.picked;
    detail.pick(site.layer);
  };
  const pickPart = (part: string): void => {
    history.picked = part;
    const site = worstSite(history.findings.list, part);
    if (site) open(site);
    else detail.update();
  };
  const picked = (): Position | undefined =>
    detail.picked === null ? undefined : { part: history.part, layer: detail.picked };
  const findings = new FindingList(history, picked, open);
  const plate = facts.plans && new PlateCard(history, facts, (layer) => detail.pick(layer, false), pickPart);
  const report = new ReportLink();
  wireActions(history, facts, () => status);
  wireExcerpts(history, facts);

  function takeNews(news: News | null): void {
    if (news && news.status.build !== facts.build) {
      location.reload();
      return;
    }
    status = news?.status ?? status;
    if (news?.trace) signals.update(news.trace);
    sweep = news?.sweep ?? sweep;
    if (news && news.next > history.lastEntry) {
      history.take(news.events, news.next);
      detail.update();
      lists.update();
    }
    showStatus(status, facts, follower.staleFor);
    report.update(status, news !== null);
  }
  // The monitor of an ended build stays for as long as a page is open.
  const reader = Math.random().toString(36).slice(2);
  addEventListener("pagehide", () => navigator.sendBeacon(`api/leave?reader=${reader}`));
  const follower = new Follower(() => `api/news?after=${history.lastEntry}&sweep=${sweep}&reader=${reader}`, takeNews);
  detail.update();
  lists.update();
  takeNews(null);
}

wireTheme(redrawCharts);
Promise.all([ask<BuildFacts>("api/build"), ask<Status>("api/status")]).then(
  ([facts, status]) => start(facts, status),
  () => {
    show("body", markup`<p class="empty">The monitor does not answer.</p>`);
    setTimeout(() => location.reload(), RELOAD_MILLISECONDS);
  },
);
