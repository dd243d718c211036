import type uPlot from "uplot";
import { withUnit } from "../../src/base/wording.js";
import type { ListedBuild } from "../../src/fleet/archive.js";
import { latestChanges, trendsOf } from "../../src/fleet/trends.js";
import { markup } from "../../src/report/kit/markup.js";
import { axis, chartIn, WHOLE_STEPS } from "../shared/chart.js";
import { byName, colour, find, onPress, show, showChoices } from "../shared/dom.js";
import { patch } from "../shared/patch.js";
import { choose, chosen } from "./address.js";

const COLOURS = 4;
/** A scale is never so tight that noise looks like a trend. */
const LEAST_REACH = { offset: 2, gain: 10 };

type Line = { colour: string; values: (number | null)[] };

function plot(selector: string, builds: readonly ListedBuild[], lines: Line[], centre: number, reach: number): void {
  const range: uPlot.Range.Function = (_, low, high) => {
    const [from, to] = [Math.min(low ?? centre, centre - reach), Math.max(high ?? centre, centre + reach)];
    return [from - 0.08 * (to - from), to + 0.08 * (to - from)];
  };
  const day = (index: number): string =>
    builds[index]
      ? new Date(builds[index].printed as string).toLocaleDateString("en-GB", { day: "numeric", month: "short" })
      : "";
  const series = lines.map((line): uPlot.Series => {
    const stroke = (): string => colour(line.colour);
    return { stroke, width: 2, spanGaps: true, points: { show: true, size: 7, fill: stroke } };
  });
  const reference: uPlot.Series = { stroke: () => colour("muted"), dash: [4, 4], points: { show: false } };
  const element = find(selector);
  element.replaceChildren();
  const chart = chartIn(
    element,
    {
      scales: { x: { time: false, range: [-0.5, builds.length - 0.5] }, y: { range } },
      series: [{}, reference, ...series],
      axes: [
        axis({ size: 26, space: 70, incrs: WHOLE_STEPS, values: (_, splits) => splits.map(day) }),
        axis({ size: 44 }),
      ],
    },
    [builds.map((_, index) => index), builds.map(() => centre), ...lines.map(({ values }) => values)],
  );
  chart.over.addEventListener("click", ({ offsetX }) => {
    const build = builds[Math.round(chart.posToVal(offsetX, "x"))];
    if (build) location.assign(`builds/${build.id}`);
  });
}

/** Names the machines whose sensors have changed, and charts one machine's offsets and gains, a point for each build. */
export class TrendCharts {
  private trends = new Map<string, ListedBuild[]>();
  private drawn = "";
  private readonly choice = find<HTMLSelectElement>("#trend-machine");

  constructor() {
    const pick = (machine: string): void => {
      choose({ chart: machine });
      this.draw(machine);
    };
    this.choice.addEventListener("input", () => pick(this.choice.value));
    onPress("chart", pick);
  }

  update(builds: ListedBuild[]): void {
    this.trends = trendsOf(builds);
    const machines = [...this.trends.keys()].sort(byName);
    const flags = machines.flatMap((machine) =>
      latestChanges(this.trends.get(machine) ?? []).flatMap((own) => (own.hasChanged ? { machine, ...own } : [])),
    );
    find("#trends").hidden = machines.length === 0;
    showChoices("#trend-machine", machines);
    patch(
      find("#changed-sensors"),
      markup`${flags.map(({ machine, message }) => markup`<li class="inconclusive"><button class="plain" data-chart="${machine}">${machine}</button> ${message}</li>`)}`,
    );
    this.draw(this.trends.has(chosen("chart")) ? chosen("chart") : (flags[0]?.machine ?? machines[0]));
  }

  private draw(machine: string): void {
    const builds = this.trends.get(machine);
    this.choice.value = machine;
    if (!builds || JSON.stringify(builds) === this.drawn) return;
    this.drawn = JSON.stringify(builds);
    const sensors = latestChanges(builds).map((change, index) => ({
      ...change,
      colour: `channel-${1 + (index % COLOURS)}`,
      values: builds.map(({ sensorChanges }) => {
        const own = sensorChanges?.find(({ sensor }) => sensor === change.sensor);
        return own ? 100 * own.gain : null;
      }),
    }));
    const keys = sensors.map(
      ({ sensor, gain, colour }) => markup` <span class="${colour}">● ${sensor} ${Math.round(100 * gain)} %</span>`,
    );
    show(
      "#trend-charts",
      markup`<figure><figcaption>${withUnit("Measured minus planned", builds[builds.length - 1].unit)}</figcaption><div id="offsets" class="chart" role="img" aria-label="The offset of each build"></div></figure>
      <figure><figcaption>Sensor gains (% of calibration)${keys}</figcaption><div id="gains" class="chart" role="img" aria-label="The sensors' gains in each build"></div></figure>`,
    );
    const offsets = { colour: "accent", values: builds.map(({ offset }) => offset ?? null) };
    plot("#offsets", builds, [offsets], 0, LEAST_REACH.offset);
    plot("#gains", builds, sensors, 100, LEAST_REACH.gain);
  }
}
