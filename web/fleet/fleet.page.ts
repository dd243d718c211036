import { count, duration } from "../../src/base/wording.js";
import type { ListedBuild } from "../../src/fleet/archive.js";
import type { FleetNews } from "../../src/fleet/routes.js";
import { markup } from "../../src/report/kit/markup.js";
import { redrawCharts } from "../shared/chart.js";
import { find, show } from "../shared/dom.js";
import { ask, Follower } from "../shared/follow.js";
import { header, wireTheme } from "../shared/header.js";
import { BuildTable } from "./builds.js";
import { PrinterTiles } from "./tiles.js";
import { TrendCharts } from "./trend-charts.js";

wireTheme(redrawCharts);
show(
  "body",
  markup`${header("Fleet", "")}
<main>
  <p id="notice" class="notice doubt" role="alert"></p>
  <section id="printers" aria-label="Printers" hidden>
    <p id="tally" role="status"></p>
    <ul id="tiles"></ul>
  </section>
  <section id="trends" class="card" hidden>
    <div class="heading"><h2>From build to build</h2><select id="trend-machine" aria-label="Machine to chart"></select></div>
    <ul id="changed-sensors"></ul>
    <div id="trend-charts"></div>
  </section>
  <section class="card">
    <div class="heading">
      <h2>Past builds</h2>
      <form id="filters" autocomplete="off">
        <select name="machine" aria-label="Machine"></select>
        <input name="part" type="search" placeholder="Part" aria-label="Part">
        <input name="lot" type="search" placeholder="Lot" aria-label="Lot">
        <select name="verdict" aria-label="Verdict">
          <option value="">All verdicts</option><option>pass</option><option>inconclusive</option><option>fail</option>
        </select>
        <select name="disposition" aria-label="Disposition">
          <option value="">All dispositions</option><option>released</option><option>open</option><option>rejected</option>
        </select>
      </form>
    </div>
    <p id="unread" class="empty"></p>
    <div id="builds"></div>
    <div id="builds-pager" class="pager"></div>
  </section>
</main>`,
);

const [tiles, table, charts] = [new PrinterTiles(), new BuildTable(), new TrendCharts()];
let [mark, version] = [0, 0];

async function fetchBuilds(wanted: number): Promise<void> {
  version = wanted;
  const builds = await ask<ListedBuild[]>("api/builds").catch(() => null);
  if (version !== wanted) return;
  if (!builds) version = 0;
  else for (const view of [table, charts]) view.update(builds);
}

const follower = new Follower<FleetNews>(
  () => `api/news?since=${mark}`,
  (news) => {
    const { staleFor } = follower;
    document.body.classList.toggle("is-stale", staleFor !== null);
    show(
      "#link",
      staleFor === null ? markup`<span class="dot"></span>Live` : markup`Stale for ${duration(Math.round(staleFor))}`,
    );
    if (staleFor !== null) show("#notice", markup`The fleet does not answer. This page is out of date.`);
    tiles.update(news, staleFor !== null);
    if (!news) return;
    const { unread } = news.archive;
    mark = news.mark;
    find("#printers").hidden = news.machines === null;
    show("#notice", markup`${news.troubles.join(" ")}`);
    show("#unread", markup`${unread > 0 && `${count(unread, "record is", "records are")} still being read.`}`);
    if (news.archive.version !== version) fetchBuilds(news.archive.version);
  },
);
