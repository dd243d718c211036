import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { range } from "../src/base/lists.js";
import { openToAppend } from "../src/record/folder.js";
import { readRecord } from "../src/record/reader.js";
import { chromiumPath, sharedBrowser } from "./support/browser.js";
import { layerBytes, monitoredBuild, ofKind, sender, until, verdictsIn } from "./support/monitored-build.js";

const { freshPath, planOf, start, startCli } = monitoredBuild();
const token = "a-secret-of-some-length";
const wrongLayer = (layer: number) => layerBytes(layer, { composition: 80 });
const RED = "rgb(194, 31, 38)";

describe.skipIf(!chromiumPath)("the dashboard", () => {
  const visit = sharedBrowser();
  type Visit = Awaited<ReturnType<typeof visit>>;

  async function perform({ page }: Pick<Visit, "page">, name: string, fields: Record<string, string> = {}) {
    await page.locator("main").getByRole("button", { name }).first().click();
    for (const [field, value] of Object.entries({ operator: "Operator 1", ...fields }))
      await page.locator(`[name=${field}]`).fill(value);
    await page.locator("#confirm").dblclick();
  }

  test("follows a build from sign-in to its verdict, through a lost sender and a restart", async () => {
    const text = "<img src=x onerror=alert(1)>";
    const settings = { listen: 0, token, out: freshPath(), machine: text };
    const first = await start(9, settings);
    const { page, shows, styleOf, errors, requests } = await visit(first.url);
    const signIn = async (secret: string) => {
      await page.getByLabel("Token").fill(secret);
      await page.keyboard.press("Enter");
    };
    await signIn(token);
    await shows("#moment", "Waiting");
    await shows("h1", text);

    const send = async (...layers: Buffer[]) => {
      const socket = await sender(first.sampleAddress);
      socket.write(Buffer.concat([Buffer.from(`${token}\n`), ...layers]));
      return socket;
    };
    const socket = await send(layerBytes(1));
    await shows("#banner", /Can pass.*On plan/s);
    await until(async () => expect(await page.locator("#live-signals canvas").count()).toBe(4));
    socket.write(Buffer.concat([wrongLayer(2), layerBytes(3, { faults: [{ kind: "dropout", sensor: "optical" }] })]));
    await shows("#sensors", "optical dead");
    await perform({ page }, "Acknowledge all 2", { operator: " " });
    await shows("#complaint", "Give your name");
    await page.keyboard.press("Escape");
    await perform({ page }, "Acknowledge all 2", { note: text });
    await shows("#alarms", text);
    expect(ofKind(first.events, "operator")).toMatchObject([{ note: text }, { note: text }]);

    socket.write(layerBytes(4));
    await shows("#banner", /Failed.*1 layer has failed.*On plan/s);
    expect(await styleOf("#standing", "backgroundColor")).toBe(RED);
    expect(await page.locator("#banner .good").count()).toBe(0);

    await page.locator("#alarms").getByRole("button", { name: "Signals" }).last().click();
    await shows("#excerpt-title", "layer_0002.npy");
    expect(await page.locator("#excerpt canvas").count()).toBe(4);
    await page.keyboard.press("Escape");

    socket.end();
    await shows("#moment", "The stream of samples has ended");
    await shows("#sensors", /trigger no data.*optical no data.*acoustic no data/);
    await send(layerBytes(5));
    await shows("#moment", /^Alarm\s*The signals are back/);
    expect(errors.filter((error) => !/40[01]/.test(error))).toEqual([]);

    await first.stop();
    await shows("#moment", "Not monitoring");
    expect(await page.getByRole("button", { name: "Pause" }).isDisabled()).toBe(true);
    const second = await start(9, { ...settings, token: `${token}-2`, port: new URL(first.url).port });
    await signIn(`${token}-2`);
    await shows("#moment", "The count of layers is lost");
    await page.getByRole("button", { name: "Set layer" }).click();
    expect(await page.locator("[name=layer]").inputValue()).toBe("");
    await page.keyboard.press("Escape");
    await perform({ page }, "Set layer", { layer: "6" });
    await shows("#position", "Layer 6 of 9");
    expect(ofKind(second.events, "operator")).toMatchObject([{ action: "set-layer", layer: 6 }]);
    await shows("#moment", /^Alarm\s*\d alarms must be acknowledged/);

    await perform({ page }, "Set layer", { layer: "1" });
    await shows("#slip", "The monitor has counted to layer 6. From layer 1 on, layers would be judged again");
    expect(second.status().layer).toBe(6);
    await page.getByLabel("I have read this number").check();
    await page.locator("#confirm").click();
    await shows("#position", "Layer 1 of 9");

    const cookie = (await page.context().cookies()).map(({ name, value }) => `${name}=${value}`).join("; ");
    const statusWithCookie = async (url: string) => (await fetch(`${url}api/status`, { headers: { cookie } })).status;
    const neighbour = await start(9, { listen: 0, token: `${token}-2` });
    expect(await Promise.all([first.url, neighbour.url].map(statusWithCookie))).toEqual([200, 200]);
    await page.getByRole("button", { name: "Sign out" }).click();
    await page.getByLabel("Token").waitFor();
    expect(await Promise.all([first.url, neighbour.url].map(statusWithCookie))).toEqual([401, 401]);
    await page.goto(`${first.url}api/record?after=1#here`);
    expect(await styleOf("form", "display")).toBe("grid");
    await signIn(`${token}-2`);
    await shows("body", '"events"');
    expect(page.url()).toBe(`${first.url}api/record?after=1#here`);
    expect(requests.filter((request) => !request.startsWith(first.url))).toEqual([]);
  });

  test("outlasts End build, for the report and the open alarms, and can be opened again", async () => {
    const [stdin, out] = [new PassThrough(), freshPath()];
    const { url, result, verdicts } = await start(24, { stdin, out });
    const tab = await visit(url);
    const { page, shows } = tab;
    stdin.write(Buffer.concat([layerBytes(1), wrongLayer(2)]));
    await verdicts(2);
    await perform(tab, "End build");
    await shows("#banner", /Build failed.*Passed 1 of 24 planned layers.*1 alarm is still open/s);
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByText("Report", { exact: true }).click(),
    ]);
    const report = readFileSync(await download.path(), "utf8");
    expect(report).toContain(readRecord(join(out, "record.sqlite")).digest.slice(0, 8));
    await perform(tab, "Acknowledge", { note: "Seen after the end" });
    await shows("#alarms", "Seen after the end");
    await page.close();
    expect((await result).digest).toBe(readRecord(join(out, "record.sqlite")).digest);

    const again = await start(24, { listen: 0, out, reopen: true });
    await (await visit(again.url)).shows("main", /Build failed.*Seen after the end/s);
  });

  test("outlasts a good build that ends by itself, until its page is closed", async () => {
    const stdin = new PassThrough();
    const { url, result } = await start(1, { stdin });
    const { page, shows } = await visit(url);
    await shows("#moment", "Waiting");
    stdin.end(layerBytes(1));
    await shows("#banner", /Passed 1 of 1/);
    await sleep(1500);
    expect((await fetch(`${url}report.html`)).status).toBe(200);
    await page.close();
    expect((await result).hasEnded).toBe(true);
  });

  test("finds its way in 2,000 layers and 360 alarms, on a desk and on a phone", async () => {
    const [stdin, out] = [new PassThrough(), freshPath()];
    const first = await start(2000, { stdin, out });
    stdin.write(layerBytes(1));
    await first.verdicts(1);
    const [sample] = (await first.stop()).layers;
    const { writer } = openToAppend(out);
    for (const layer of range(2001).slice(2)) {
      const fails = layer >= 137 && layer < 137 + 2 * 360 && layer % 2 === 1;
      if (fails) writer.addEvent({ kind: "alarm", alarm: { kind: "composition", layer, message: `Fault ${layer}.` } });
      writer.add("layer", { ...sample, layer, verdict: fails ? "fail" : "pass" });
    }
    writer.close();
    const { url } = await start(2000, { out, watch: out, keepOpen: true });
    const { page, shows, styleOf } = await visit(url);
    const field = page.locator("#layer");
    await until(async () => expect(await field.inputValue()).toBe("2000"));
    await shows("#alarms-pager", "1–10 of 360");
    await page.locator("#alarms").evaluate((list) => list.scrollTo(0, 500));
    await page.getByRole("button", { name: "last page of alarms" }).click();
    expect(await page.locator("#alarms").evaluate((list) => list.scrollTop)).toBe(0);
    await shows("#alarms", "Fault 137.");

    await page.getByRole("button", { name: "First fault" }).click();
    await page.getByRole("button", { name: "Next fault" }).click();
    expect(await field.inputValue()).toBe("139");
    for (const _ of range(3)) await page.getByRole("button", { name: "Zoom in" }).click();
    const chart = page.locator("#composition .u-over");
    const width = (await chart.boundingBox())?.width ?? 0;
    await chart.click({ position: { x: width / 2 - (2 * width) / (2000 / 64), y: 20 } });
    expect(await field.inputValue()).toBe("137");

    await page.reload();
    await shows("#alarms-pager", "of 360");
    let presses = 0;
    for (; presses < 20 && (await page.evaluate("document.activeElement.id")) !== "layer"; presses++)
      await page.keyboard.press("Tab");
    expect(presses).toBeLessThan(12);

    const light = await styleOf("body", "backgroundColor");
    await page.getByRole("button", { name: "Light or dark" }).click();
    expect([light, await styleOf("body", "backgroundColor")]).toEqual(["rgb(238, 241, 245)", "rgb(14, 19, 26)"]);

    await page.setViewportSize({ width: 360, height: 700 });
    await page.getByRole("button", { name: "layer 839" }).click();
    expect((await page.locator("#detail").boundingBox())?.y).toSatisfy((y: number) => y >= 0 && y < 500);
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(360);
  });

  test.skipIf(process.platform === "win32")(
    "works in seven tabs, and says when the monitor hangs, whose actions then lapse",
    async () => {
      const { child, events } = startCli(["--plan", planOf(9), "--out", freshPath(), "--stdin"]);
      child.stdin.write(layerBytes(1));
      await until(() => expect(verdictsIn(events)).toEqual(["1 pass"]));
      const { url } = ofKind(events, "started")[0];
      const tab = await visit(url);
      const others = await Promise.all(range(6).map(() => tab.page.context().newPage()));
      await Promise.all(others.map((other) => other.goto(url)));
      await tab.page.bringToFront();
      await perform(tab, "Pause");
      for (const other of others) await other.getByRole("heading", { name: "Paused" }).waitFor();
      await Promise.all(others.map((other) => other.close()));

      await tab.page.getByRole("button", { name: "End build" }).click();
      child.kill("SIGSTOP");
      await tab.page.locator("#confirm").click();
      expect(await tab.page.locator("#cancel").isDisabled()).toBe(true);
      await tab.shows("#complaint", "did not answer");
      await tab.shows("#moment", /No connection.*out of date/s);
      child.kill("SIGCONT");
      await tab.shows("#link", "Live");
      await sleep(200);
      expect(ofKind(events, "operator")).toMatchObject([{ action: "pause" }]);
    },
  );
});
