import { withUnit } from "../../src/base/wording.js";
import type { BuildFacts } from "../../src/monitor/events.js";
import { type Markup, markup } from "../../src/report/kit/markup.js";
import { header } from "../shared/header.js";

/** The parts of the page that stay. The others are filled in by their ids. Long lists come last in the order of Tab. */
export function layout({ machine, meta, canSetLayer, unit, plans }: BuildFacts): Markup {
  const facts = Object.entries(meta).filter(([, value]) => value !== machine);
  return markup`${header(
    machine,
    facts.map(([key, value]) => markup`<span>${key} <b>${value}</b></span>`),
  )}
<main>
  <section id="banner" aria-label="Status">
    <div id="standing"><div id="headline" role="status"></div><div id="position"></div></div>
    <div id="moment" role="status"></div>
  </section>
  <p id="notice" class="notice doubt" role="alert"></p>
  <div class="bar">
    <ul id="counts" class="live" aria-label="Layers so far"></ul>
    <nav aria-label="Operator">
      <button id="acknowledge-all" class="primary" data-acknowledge="all" hidden></button>
      <button id="pause" data-action="pause">Pause</button>
      ${canSetLayer && markup`<button data-action="set-layer">Set layer</button>`}
      <button data-action="end">End build</button>
      <a id="report" class="button" href="report.html" download="report.html">Report</a>
    </nav>
  </div>
  <section id="composition-card" class="card wide live">
    <div class="heading">
      <h2>${withUnit("Composition", unit)}</h2>
      ${plans && markup`<select id="part" aria-label="Part"></select>`}
      <p class="key"><span class="plan">plan</span><span class="pass">● pass</span><span class="inconclusive">◆ inconclusive</span><span class="fail">✖ fail</span></p>
      <div class="stepper">
        <button data-zoom="0.25" aria-label="Zoom in">+</button>
        <button data-zoom="4" aria-label="Zoom out">−</button>
        <button data-zoom="Infinity">All</button>
      </div>
    </div>
    <div id="composition" class="chart" role="img" aria-label="Each layer's composition against the plan"></div>
  </section>
  <section id="layer-card" class="card">
    <div class="heading">
      <h2><label for="layer">Layer</label></h2>
      <div class="stepper">
        <button data-step="-1" aria-label="Layer before">‹</button>
        <input id="layer" type="number" min="0" inputmode="numeric">
        <button data-step="1" aria-label="Next layer">›</button>
        <button id="follow" aria-pressed="true">Latest</button>
      </div>
    </div>
    <div id="detail"></div>
    <div id="faults" class="pager">
      <button data-fault="first">First fault</button>
      <button data-fault="previous" aria-label="Fault before">‹</button>
      <button data-fault="next">Next fault</button>
    </div>
  </section>
  <section id="findings-card" class="card full" aria-label="Findings" hidden>
    <ul id="findings"></ul>
    <div id="findings-pager" class="pager"></div>
  </section>
  ${
    plans &&
    markup`<section id="plate-card" class="card full live">
    <div class="heading"><h2>Plate</h2><label class="plate-slider">Layer <input id="plate-layer" type="range"></label></div>
    <div id="plate-views"></div>
  </section>`
  }
  <section class="card wide live">
    <div class="heading"><h2>Signals</h2><ul id="sensors" aria-label="Sensor health"></ul></div>
    <p id="changes" class="notice"></p>
    <div id="live-signals"><p class="empty">No samples yet.</p></div>
  </section>
  <section class="card">
    <div class="heading"><h2>Alarms</h2></div>
    <ul id="alarms" class="list" tabindex="0" aria-label="Alarms"></ul>
    <div id="alarms-pager" class="pager"></div>
  </section>
  <section class="card full">
    <h2>Log</h2>
    <ul id="log" class="list" tabindex="0" aria-label="Log"></ul>
    <div id="log-pager" class="pager"></div>
  </section>
</main>
<dialog id="action-dialog" aria-labelledby="question">
  <form>
    <div id="question"></div>
    <label id="layer-field">Layer <input name="layer" type="number" required></label>
    <div id="slip" class="notice doubt" role="alert" hidden><p id="slip-text"></p>
      <label><input name="sure" type="checkbox" required disabled> I have read this number from the machine</label></div>
    <label>Your name <input name="operator" maxlength="100" required autocomplete="name"></label>
    <label>Note <textarea name="note" maxlength="2000" rows="2"></textarea></label>
    <p id="complaint" class="complaint" role="alert"></p>
    <div class="buttons"><button id="cancel" type="button">Cancel</button><button id="confirm" class="primary"></button></div>
  </form>
</dialog>
<dialog id="excerpt-dialog" aria-labelledby="excerpt-title">
  <form method="dialog">
    <div class="heading">
      <h2 id="excerpt-title"></h2>
      <div class="stepper">
        <button type="button" data-shift="-1">Earlier</button>
        <button type="button" data-shift="1">Later</button>
        <button>Close</button>
      </div>
    </div>
    <div id="excerpt"></div>
  </form>
</dialog>`;
}
