import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { PassThrough, Readable } from "node:stream";
import { connectAsync } from "mqtt";
import { describe, expect, onTestFinished, test } from "vitest";
import { Printers } from "../src/fleet/printers.js";
import { chromiumPath, sharedBrowser } from "./support/browser.js";
import { startFleet } from "./support/fleet.js";
import { layerBytes, monitoredBuild, ofKind, until } from "./support/monitored-build.js";
import { broker, mosquitto } from "./support/servers.js";

const { freshPath, planOf, start, startCli } = monitoredBuild();
const wrongLayer = (layer: number) => layerBytes(layer, { composition: 80 });
const status = { build: "A", state: "on-plan", standing: "can-pass", unacknowledged: 0, alarms: [], entry: 5 };
const alarm = { build: "A", entry: 6, time: "", kind: "composition", layer: 3, message: "Wrong." };

describe("what the fleet hears", () => {
  type Message = [subtopic: string, body: unknown, isRetained?: boolean] | "outage";
  const said = (fields: object): Message => ["status", { ...status, ...fields }];
  const [failed, will] = [said({ standing: "failed" }), ["status", { build: "A", state: "offline" }] as Message];
  function hearing(...messages: Message[]) {
    const printers = new Printers(() => {});
    for (const message of messages) {
      const [topic, body, isRetained = false] = message;
      if (message === "outage") printers.loseTouch();
      else printers.receive(`alloyscope/M%2F1/${topic}`, Buffer.from(body ? JSON.stringify(body) : ""), isRetained);
    }
    return printers.all();
  }

  test("an alarm counts once, whether it comes twice, before its status or after its acknowledgement", () => {
    const told = said({ entry: 6, unacknowledged: 1, alarms: [alarm], state: "alarm" });
    const once = [{ machine: "M/1", state: "alarm", unacknowledged: 1, alarms: [{ entry: 6 }] }];
    expect(hearing(said({}), ["alarms", alarm], ["alarms", alarm])).toMatchObject(once);
    expect(hearing(["alarms", alarm], told, ["alarms", alarm])).toMatchObject(once);
    expect(hearing(said({ entry: 7 }), ["alarms", alarm])).toMatchObject([{ alarms: [] }]);
  });

  test("a will keeps a failure, a new build forgets it, and an empty status removes the printer", () => {
    expect(hearing(failed, will)).toMatchObject([{ state: "offline", standing: "failed" }]);
    expect(hearing(failed, will, ["status", { build: "B", state: "offline" }])[0].standing).toBeUndefined();
    expect(hearing(failed, ["status", null])).toEqual([]);
  });

  test("a retained standing counts for its own build only, in any order, and shows no printer by itself", () => {
    const kept: Message = ["standing", { build: "A", entry: 6, standing: "failed" }, true];
    expect([...hearing(kept, will), ...hearing(will, kept)].map(({ standing }) => standing)).toEqual([
      "failed",
      "failed",
    ]);
    expect(hearing(kept, said({ build: "B" }))).toMatchObject([{ standing: "can-pass" }]);
    expect(hearing(kept)).toEqual([]);
  });

  const recent = { ...status, time: new Date().toISOString() };
  test.each<[string, ...Message[]]>([
    ["a will", said({}), will],
    ["a stop", said({ state: "stopped" })],
    ["a silence", said({ state: "silent" })],
    ["a silence under an alarm", said({ state: "alarm", sensors: [{ name: "optical", state: "unknown" }] })],
    ["a will, with only a caveat", said({ standing: "needs-review", isCaveatOnly: true }), will],
    ["an outage, and the same status retained", ["status", recent], "outage", ["status", recent, true]],
    ["a status that was retained long ago", ["status", { ...status, time: "2020-01-01T00:00:00Z" }, true]],
  ])("no good news stands after %s", (_, ...messages) => {
    expect(hearing(...messages)).toMatchObject([{ standing: undefined, isCaveatOnly: false }]);
  });

  test("a failure stays in view beside a monitor of the same name, but not once the next build has begun", () => {
    const [other, ended] = [said({ build: "B" }), said({ state: "ended", standing: "failed", verdict: "fail" })];
    const shared = [{ standing: "failed", troubles: [expect.stringContaining("its own --machine")] }];
    expect(hearing(failed, other)).toMatchObject(shared);
    expect(hearing(failed, other, failed, ended, other)).toMatchObject(shared);
    expect(hearing(other, failed, will, other)).toMatchObject(shared);
    for (const [next] of [hearing(failed, ended, other, ended), hearing(other, ended)])
      expect([next.build, next.troubles]).toEqual(["B", undefined]);
  });

  test("a status of the first release gets a standing, a link must be a web address, and rubbish is dropped", () => {
    const old = { state: "on-plan", counts: { pass: 9, fail: 1, inconclusive: 0 }, url: "javascript:void 0" };
    expect(hearing(["status", old], ["status", [7]])).toMatchObject([{ standing: "failed", url: undefined }]);
  });
});

describe.skipIf(!mosquitto || !chromiumPath)("tiles", () => {
  const visit = sharedBrowser();

  test("a link keeps the focus and a click while its tile changes and moves", async () => {
    const { url: mqtt, open } = await broker();
    await open();
    const [client, { url }] = [await connectAsync(mqtt), await startFleet([], { mqtt })];
    onTestFinished(() => client.endAsync(true));
    const publish = (machine: string, more: object) => {
      const body = JSON.stringify({ ...status, url: `${url}#${machine}`, ...more });
      return client.publishAsync(`alloyscope/${machine}/status`, body, { qos: 1, retain: true });
    };
    for (const machine of ["M1", "M2"]) await publish(machine, { layer: 1 });
    const { page, shows } = await visit(url);
    await page.getByRole("link", { name: "M2" }).focus();
    await publish("M2", { layer: 2, standing: "failed" });
    await shows(".tile:first-child", /M2.*Layer 2/s);
    await page.keyboard.press("Enter");
    await until(() => expect(page.url()).toBe(`${url}#M2`));

    await page.getByRole("link", { name: "M1" }).hover();
    await page.mouse.down();
    await publish("M1", { layer: 3 });
    await shows(".tile:last-child", /M1.*Layer 3/s);
    await page.mouse.up();
    await until(() => expect(page.url()).toBe(`${url}#M1`));
  });

  test("a build that fails and ends during an outage is not known, until its record tells", async () => {
    const [records, stdin] = [freshPath(), new PassThrough()];
    mkdirSync(records);
    const saving = "autosave_interval 1\nautosave_on_changes true";
    const more = `user root\npersistence true\npersistence_location ${records}/\n${saving}`;
    const { url: mqtt, open, close } = await broker(undefined, { more });
    await open();
    const { result } = await start(1, { stdin, mqtt, machine: "M1", out: join(records, "b1") });
    const { url } = await startFleet([], { mqtt });
    const { page, shows } = await visit(url);
    await shows(".words", "Can pass");
    await close();
    stdin.end(wrongLayer(1));
    await shows(".words", "Not known");
    await result;

    const messages = await open();
    await until(() => expect(messages).toContainEqual(expect.objectContaining({ state: "waiting", retain: true })));
    await start(1, { listen: 0, mqtt, machine: "M2" });
    await shows("#tally", "2 printers · 1 not monitored");
    await shows(".tile:first-child", /M1.*Not known/s);
    await page.goto((await startFleet([records], { mqtt })).url);
    await shows(".tile:last-child", "Build failed");
    await page.getByRole("link", { name: "M1" }).click();
    await shows("body", "1 layer fails");
  });

  // Mosquitto announces the first of these limits. Past the second, the connection drops.
  test.each(["max_packet_size", "message_size_limit"])(
    "the end of a build is told though it exceeds the broker's %s, and no tile leads to its closed port",
    async (limit) => {
      const { url: mqtt, open } = await broker(undefined, { more: `${limit} 900` });
      const messages = await open();
      const run = await start(1, { stdin: Readable.from([wrongLayer(1)]), mqtt, machine: "M1", keepOpen: true });
      const omitted = expect.arrayContaining([expect.any(String)]);
      await until(() => expect(ofKind(messages, "finish")).toMatchObject([{ verdict: "fail", omitted }]));
      await run.stop();
      expect(run.warnings.join()).toContain("too large");
      expect(run.warnings.join()).not.toContain("lacks some events");
      const { page, shows } = await visit((await startFleet([], { mqtt })).url);
      await shows(".tile", /Build failed.*Ended/s);
      expect(await page.locator(".tile .machine").count()).toBe(0);
    },
  );

  test("over TLS, a killed monitor's failure outlasts the fleet, and a monitor of the same name hides none", async () => {
    const { url: mqtt, tls, open } = await broker(undefined, { hasTls: true });
    const messages = await open();
    const words = ["--plan", planOf(9), "--out", freshPath(), "--stdin", "--machine=M1", "--keep-signals=none"];
    const { child } = startCli([...words, "--mqtt", tls.url], { env: { NODE_EXTRA_CA_CERTS: tls.authority } });
    child.stdin.write(wrongLayer(1));
    await until(() => expect(messages.at(-1)).toMatchObject({ state: "alarm", standing: "failed" }));
    child.kill("SIGKILL");
    await until(() => expect(messages.at(-1)?.state).toBe("offline"));
    const { page, shows } = await visit((await startFleet([], { mqtt })).url);
    await shows(".tile", /Failed.*No connection.*1 open alarm.*layer 1: .*planned 20/s);
    expect(await page.locator(".tile .machine").count()).toBe(0);

    const [good, bad] = [new PassThrough(), new PassThrough()];
    await start(9, { stdin: good, mqtt, machine: "M1" });
    await shows(".words", "Can pass");
    await start(9, { stdin: bad, mqtt, machine: "M1" });
    bad.write(wrongLayer(1));
    await shows(".words", "Failed");
    good.write(layerBytes(1));
    await until(() => expect(messages.at(-1)).toMatchObject({ state: "on-plan", standing: "can-pass" }));
    await page.reload();
    await shows(".tile", /Failed.*Give each its own --machine/s);
  });
});
