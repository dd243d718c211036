// A plate with three different faults, as an operator and a quality engineer meet it.

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeAll, describe, expect, test } from "vitest";
import { findingList } from "../src/report/build/build-findings.js";
import { markup } from "../src/report/kit/markup.js";
import { chromiumPath, sharedBrowser } from "./support/browser.js";
import { cliJson, cliPath, runCli } from "./support/cli.js";
import { scratchFolder } from "./support/environment.js";
import { monitoredBuild, ofKind, until } from "./support/monitored-build.js";

const { model, freshPath, start } = monitoredBuild();
const folder = scratchFolder();
const LONG = "turbine bracket of the left hand";
const PARTS = ["cube", "pin", "gear", LONG];
const [plate, plan, record] = ["plate", "plan.csv", "plate.record"].map((name) => join(folder, name));
const scan = join(plate, "scan.cli");
const layerFile = (layer: number) => `layer_000${layer}.wav`;

describe.skipIf(!chromiumPath)("a plate with three faults", () => {
  const visit = sharedBrowser();

  beforeAll(async () => {
    await cliJson(
      folder,
      ...["simulate", "--out", plate, "--build=2", "--grades=20", "--layers=8"],
      ...PARTS.map((name, at) => `--part=${name}:block,size=${3 + at / 10},x=${6 * at}`),
      ...["--fault=acoustic-dead@4-6,part=pin", "--wrong=80@7,part=gear", `--wrong=80@7-8,part=${LONG}`],
    );
    writeFileSync(plan, "from,to,composition,tolerance\n1,8,20,25\n");
    await runCli(folder, "qualify", model, plate, "--plan", plan, "--scan", scan, "--out", record);
  });

  async function watch(layers: number[], options = {}) {
    const dropped = freshPath();
    mkdirSync(dropped);
    for (const layer of layers) copyFileSync(join(plate, layerFile(layer)), join(dropped, layerFile(layer)));
    return start(8, { plan, scan, watch: dropped, settle: 0.05, ...options });
  }

  test("the report opens with its findings, and map, chart, print and address follow each step", async () => {
    const { page, shows, errors } = await visit(pathToFileURL(join(record, "report.html")).href);
    await page.setViewportSize({ width: 390, height: 800 });
    const first = page.locator("#findings a").first();
    expect(await first.textContent()).toMatch(/^gear, layer 7 \(0\.21 mm\): [78]\d\.?\d* .*planned 20$/);
    expect((await first.boundingBox())?.y).toBeLessThan(400);
    await shows(".verdict", "2 layers fail: layers 7 and 8. 3 layers are inconclusive");
    await shows(".disposition", "Awaiting review: 5 layers, in 3 parts.");

    const visited: string[] = [];
    for (const _ of [1, 2, 3, 4]) {
      await page.click("#next-fault");
      const printed = await page.locator("#composition .sheet > svg").getAttribute("aria-label");
      const mapped = await page.locator(".plate-above svg").last().getAttribute("aria-label");
      visited.push(`${new URL(page.url()).hash} ${printed?.split(": ")[1]}, ${mapped}`);
    }
    expect(visited).toEqual([
      "#part=pin&layer=4 pin, Layer 4, 0.12 mm up",
      "#part=gear&layer=7 gear, Layer 7, 0.21 mm up",
      `#${new URLSearchParams({ part: LONG })}&layer=7 ${LONG}, Layer 7, 0.21 mm up`,
      "#part=pin&layer=4 pin, Layer 4, 0.12 mm up",
    ]);
    await page.locator('.plate-above [data-part="gear"]').click();
    await shows("#detail", /^Layer 7.*Fail/);
    await shows(".plate-sides", /turbine.*….*hand/);

    await page.getByLabel("Find").fill("Inconclusive");
    await shows("#shown", "1 to 3 of 3");
    const dead = [...((await page.textContent("#rows")) ?? "").matchAll(/acoustic sensor was dead in (\d+)/g)];
    expect(dead).toHaveLength(3);
    await shows("main", `No signal: ${dead.reduce((total, [, windows]) => total + Number(windows), 0)} windows`);
    const faultColour = await page.locator(".plate-legend rect:has(+ text:text('sensor fault'))").getAttribute("fill");
    expect(await page.locator(`.plate-sides [data-part=pin] [fill="${faultColour}"]`).count()).toBe(1);
    const lows = readFileSync(join(record, "layers.csv"), "utf8").trim().split("\n").slice(1);
    expect(Math.min(...lows.map((row) => Number(row.split(",")[4] || Infinity)))).toBe(0);
    expect(errors).toEqual([]);
  });

  test.skipIf(process.platform === "win32")(
    "a finding's command runs in a shell, and its evidence is a link",
    async () => {
      const { page, shows } = await visit(pathToFileURL(join(record, "report.html")).href);
      const command = await page.locator("#findings code").nth(1).textContent();
      writeFileSync(join(record, "FILE"), "The section is sound.");
      execFileSync("sh", ["-c", `alloyscope() { "${process.execPath}" "${cliPath}" "$@"; }; ${command}`], {
        cwd: record,
        stdio: "ignore",
      });
      await page.reload();
      await shows("#findings li:last-child", `Fail Concession ${LONG}, layers 7 to 8`);
      const link = await page.getByRole("link", { name: /^evidence\// }).evaluate((anchor) => anchor.href);
      expect(readFileSync(new URL(link), "utf8")).toBe("The section is sound.");
    },
  );

  test("a fault that some parts share gets no command that would decide on the others", () => {
    const site = (part: string) => ({ part, layer: 3, layers: [3, 4] });
    const shared = { ...site("a"), verdict: "inconclusive", decision: "open", sites: ["a", "b", "c", "d"].map(site) };
    const commandsIn = (parts: number, ...findings: object[]) => markup`${findingList(findings, parts)}`.text;
    expect(commandsIn(4, shared)).toContain("review . --layers 3-4");
    expect(commandsIn(5, shared)).toContain("review . --part a --layers 3-4");
    expect(commandsIn(4, shared, { ...shared, sites: [site("a")] })).not.toContain("review . --layers");
  });

  test("a part that a review rejects loses its tick, in the report and on the reopened dashboard", async () => {
    const first = await start(8, { plan, scan, replay: plate, speed: 0 });
    await first.result;
    await cliJson(folder, "review", first.out, "--part=cube", "--layers=2", "--reject", "--by=QA", "--reason=Cracked");
    const again = await start(8, { plan, scan, replay: plate, out: first.out, reopen: true });
    for (const url of [pathToFileURL(join(first.out, "report.html")).href, again.url])
      await (await visit(url)).shows(".plate-above [data-part=cube]", "pass, rejected on review✕");
  });

  test("the dashboard steps through the same findings, and shows each part's own signals", async () => {
    const { url, events } = await watch([1, 2, 3, 4, 5, 6, 7, 8], { keepOpen: true });
    const { page, shows } = await visit(url);
    await page.setViewportSize({ width: 390, height: 800 });
    await shows("#findings", /gear, layer 7.*layers 7 to 8.*pin, layers 4 to 6/s);
    const ofPin = ofKind(events, "alarm").filter(({ part }) => part === "pin");
    expect(ofPin.map(({ message }) => /acoustic sensor was dead/.test(message))).toEqual([true, true, true]);
    for (const part of ["pin", "gear", LONG, "pin"]) {
      await page.getByRole("button", { name: "Next fault" }).click();
      await shows("#detail", `${part}, 0.`);
    }
    await page.locator('.plate-above [data-part="gear"]').click();
    await shows("#detail", "gear, 0.21 mm up");

    const answer = page.waitForResponse(/api\/signals/);
    await page.click("#layer-signals");
    const { at, length } = await (await answer).json();
    const { entry } = ofKind(events, "layer").find(({ part, layer }) => part === "gear" && layer === 7);
    const windows = await (await fetch(`${url}api/windows/${entry}`)).json();
    expect(at - length / 2).toBeGreaterThanOrEqual(windows[0].start);
    expect(at + length / 2).toBeLessThanOrEqual(windows.at(-1).start + windows.at(-1).length);
    await page.locator("#excerpt canvas").last().waitFor();
    for (const chart of await page.locator("#excerpt canvas").all())
      expect(await chart.boundingBox()).toSatisfy(({ x, width }) => x >= 0 && x + width <= 390);
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(390);
  });

  test("parts that End build cuts short get no tick, and the report outlasts a phone's absence and the monitor", async () => {
    const running = await watch([1, 2]);
    const { page, shows } = await visit(running.url);
    await until(() => expect(running.status().counts.pass).toBe(2));
    await shows(".plate-above", /(pass✓.*){4}/s);
    await page.context().setOffline(true);
    await shows("#headline", "Not known");
    running.act({ action: "end", operator: "Operator 1" });
    await until(() => expect(running.warnings.join()).toContain("The dashboard stays"));
    const copied = page.waitForResponse(/report\.html/);
    await page.context().setOffline(false);
    await shows(".plate-above", /(inconclusive\?.*){4}/s);
    await (await copied).finished();
    await running.stop();
    await until(async () => expect(await page.getAttribute("#report", "href")).toMatch(/^blob:/));
    const [download] = await Promise.all([page.waitForEvent("download"), page.click("#report")]);
    expect(readFileSync(await download.path(), "utf8")).toContain("Qualification report");
  });
});
