import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import {
  copyFileSync,
  cpSync,
  mkdirSync,
  readdirSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { get } from "node:https";
import { delimiter, dirname, join } from "node:path";
import { PassThrough, Readable } from "node:stream";
import { promisify } from "node:util";
import { connectAsync } from "mqtt";
import { describe, expect, onTestFinished, test } from "vitest";
import { range } from "../src/base/lists.js";
import { qualify } from "../src/jobs/qualify.js";
import { review } from "../src/jobs/review.js";
import { writeWav } from "../src/simulate/wav-writer.js";
import { chromiumPath, sharedBrowser } from "./support/browser.js";
import { cliPath } from "./support/cli.js";
import { findProgram, repository } from "./support/environment.js";
import { startFleet } from "./support/fleet.js";
import { madeUpRecord } from "./support/made-up-record.js";
import { layerBytes, layerSignals, monitoredBuild, until } from "./support/monitored-build.js";
import { planText } from "./support/plans.js";
import { broker, documented, mosquitto, nginx, proxy } from "./support/servers.js";

const { model, freshPath, planOf, start } = monitoredBuild();
const token = "a-secret-of-some-length";
const wrongLayer = (layer: number) => layerBytes(layer, { composition: 80 });
const analyzer = process.platform === "linux" ? findProgram("systemd-analyze") : undefined;

describe.skipIf(!mosquitto || !chromiumPath || !nginx)("a shop", () => {
  const visit = sharedBrowser();

  test("100 printers show their alarms, and a restart of the broker loses none", async () => {
    const { url: mqtt, open, close } = await broker();
    await open();
    const stdin = new PassThrough();
    const real = await start(9, { stdin, mqtt, machine: "M0" });
    // These speak as a monitor does: their status at each change and each connection.
    const others = await Promise.all(
      range(99).map(async (index) => {
        const status = { ...real.status(), machine: `M${index + 1}` };
        const client = await connectAsync(mqtt, { reconnectPeriod: 200 });
        onTestFinished(() => client.endAsync(true));
        const publish = () =>
          client.publish(`alloyscope/${status.machine}/status`, JSON.stringify(status), { retain: true });
        client.on("connect", publish).on("error", () => {});
        publish();
        const alarm = {
          event: "alarm",
          entry: 99,
          time: status.time,
          kind: "composition",
          layer: 7,
          message: "Wrong.",
        };
        return () => Object.assign(status, { state: "alarm", unacknowledged: 1, alarms: [alarm], entry: 99 });
      }),
    );
    const { url } = await startFleet([], { mqtt });
    const { page, shows, errors } = await visit(url);
    await shows("#tally", /^100 printers$/);
    stdin.write(wrongLayer(1));
    await shows(".tile:first-child", /M0.*Failed.*1 open alarm.*layer 1: \d+ wt % Cu, planned 20/s);
    expect(await page.getByRole("link", { name: "M0", exact: true }).getAttribute("href")).toBe(real.url);

    await close();
    await shows("#notice", "out of reach");
    await shows("#tally", "100 not monitored");
    stdin.write(wrongLayer(2));
    await real.verdicts(2);
    for (const raise of others) raise();
    await open();
    await shows("#tally", /^100 printers · 100 with open alarms · 1 failed$/);
    await shows(".tile:first-child", "2 open alarms");
    const metrics = await (await fetch(`${url}metrics`)).text();
    expect(metrics).toContain('alloyscope_open_alarms{machine="M0"} 2\n');
    expect(errors).toEqual([]);
  });

  test("past builds are listed, filtered and opened, and nothing is written", async () => {
    const records = freshPath();
    mkdirSync(join(records, "old"), { recursive: true });
    for (const [index, lot] of ["L-17", "L-170", "L-17, L-18", "L-17-2"].entries()) {
      const stdin = Readable.from([layerBytes(1, { composition: index < 3 ? 20 : 80 })]);
      const [machine, meta] = [index < 3 ? "M1" : "M2", { Part: `Bracket ${index}`, "powder lot": lot }];
      await (await start(1, { stdin, machine, meta, out: join(records, `build-${index}`) })).result;
    }
    await (await start(2, { listen: 0, machine: "M3", out: join(records, "left") })).stop();
    copyFileSync(
      join(repository, "test/fixtures/version-1/build.record/record.sqlite"),
      join(records, "old/record.sqlite"),
    );
    mkdirSync(join(records, "damaged"));
    writeFileSync(join(records, "damaged/record.sqlite"), "Not a database, though it is named as one.");
    const listing = () =>
      readdirSync(records, { recursive: true }).map((name) => [name, statSync(join(records, `${name}`)).mtimeMs]);
    const before = listing();

    const running = await startFleet([records]);
    const { page, shows, errors } = await visit(running.url);
    await shows(
      "#builds",
      /damaged.*is not a record.*left.*not ended.*build-3.*M2.*fail.*open.*build-0.*pass.*released/s,
    );
    expect(running.builds()).toHaveLength(7);
    expect(running.builds().find(({ machine }) => machine === "M2")?.offset).toBeGreaterThan(30);

    const names = () => page.locator("tbody th").allTextContents();
    await page.getByLabel("Lot").fill("l-17");
    expect(await names()).toEqual(["damaged", "build-2", "build-0"]);
    await page.getByLabel("Lot").fill("");
    await page.getByLabel("Part").fill("bracket");
    await page.getByLabel("Machine", { exact: true }).selectOption("M1");
    expect(await names()).toEqual(["damaged", "build-2", "build-1", "build-0"]);
    await page.getByLabel("Machine", { exact: true }).selectOption("M2");
    await page.getByLabel("Verdict").selectOption("fail");
    await page.getByRole("link", { name: "build-3" }).click();
    await shows("body", "1 layer fails");
    await page.goBack();
    await until(async () => expect(await names()).toEqual(["damaged", "build-3"]));
    const filters = await page.locator("#filters [name]").evaluateAll((fields) => fields.map(({ value }) => value));
    expect(filters).toEqual(["M2", "bracket", "", "fail", ""]);
    expect(errors).toEqual([]);
    expect(listing()).toEqual(before);
  });

  test("each part of a plate has its own verdict and disposition, and is found by them", async () => {
    const records = freshPath();
    const story = { layers: 8, wrong: [7], deaf: [] };
    const plate = await madeUpRecord(join(records, "plate"), story, { parts: ["gear", "pin-1", "pin-10"] });
    await review(plate, { part: "gear", layers: "7", reject: true, by: "QE 1", reason: "Wrong powder." });
    const { url } = await startFleet([records]);
    const { page, shows } = await visit(url);
    await shows("[data-column=Parts]", /gear.*fail, rejected.*pin-1 and pin-10: pass, released/s);
    const [{ partResults }] = await (await fetch(`${url}api/builds`)).json();
    expect(partResults).toEqual([
      { part: "gear", verdict: "fail", disposition: "rejected" },
      { part: "pin-1", verdict: "pass", disposition: "released" },
      { part: "pin-10", verdict: "pass", disposition: "released" },
    ]);
    await page.getByLabel("Disposition").selectOption("released");
    await page.getByLabel("Part").fill("pin-1");
    await shows("[data-column=Parts]", /^pin-1: pass, released$/);
    await page.getByLabel("Part").fill("gear");
    await shows("#builds", "No build matches");
    await page.getByLabel("Disposition").selectOption("rejected");
    await page.getByRole("link", { name: /^gear, layer 7 \(0.35 mm\)/ }).click();
    await until(() => expect(page.url()).toMatch(/builds\/\w+#.*gear/));
  });

  test("gains are charted in the order of printing, whatever was melted, and a fouling machine is named", async () => {
    const records = freshPath();
    async function judge(name: string, machine: string, folder: string, composition: number, meta = {}) {
      const plan = `${freshPath()}.csv`;
      writeFileSync(plan, planText(`1,2,${composition},30`));
      await qualify(model, folder, { plan, out: join(records, name), meta: { machine, ...meta }, threads: 1 });
    }
    async function print(name: string, machine: string, day: number, composition: number, opticalGain = 1) {
      const folder = freshPath();
      mkdirSync(folder);
      for (const layer of [1, 2]) {
        const [file, time] = [join(folder, `layer_${layer}.wav`), new Date(2020, 0, day)];
        const signals = layerSignals(layer, { build: day, composition, sensors: { opticalGain } });
        await writeWav(file, [signals], "");
        utimesSync(file, time, time);
      }
      await judge(name, machine, folder, composition);
      return folder;
    }
    await print("fouled", "M2", 3, 80, 0.7);
    const [clean, copy] = [await print("clean", "M2", 2, 20), freshPath()];
    await print("dead-first", "M2", 1, 20, 0);
    await print("dead-last", "M2", 4, 20, 0);
    await print("lean", "M1", 5, 20);
    await print("rich", "M1", 6, 80);
    cpSync(clean, copy, { recursive: true });
    await judge("again", "M2", copy, 20);
    await madeUpRecord(
      join(records, "stated"),
      { layers: 2, wrong: [], deaf: [] },
      { meta: { printed: "2019-05-01" } },
    );

    const { url } = await startFleet([records]);
    const { page, shows } = await visit(url);
    await shows("#builds", /rich.*lean.*dead-last.*fouled.*again2 Jan 2020.*clean.*dead-first.*stated/s);
    await shows("#changed-sensors", /^M2 Compared with calibration, the optical sensor gives [23]\d % less[^M]*$/);
    await shows("#trend-charts", /optical [67]\d %/);
    expect(await page.locator("#trend-charts canvas").count()).toBe(2);
    await page.getByLabel("Machine to chart").selectOption("M1");
    await shows("#trend-charts", /optical (9|10)\d %/);
    const metrics = await (await fetch(`${url}metrics`)).text();
    expect(metrics).toMatch(/level_ratio{machine="M2",sensor="optical"} 0\.[67]/);
    expect(metrics.match(/sensor_changed.* 1$/gm)).toEqual(['sensor_changed{machine="M2",sensor="optical"} 1']);
    expect(metrics).toContain('builds{machine="M2",verdict="pass"} 2\n');
  });

  test.each([
    ["the docs' site", documented("nginx")],
    ["a bare proxy_pass", documented("nginx").replace(/ +proxy_(set_header|http_version).*\n/g, "")],
  ])("nginx with TLS and %s, and the docs' access list", async (_, site) => {
    const [{ url: mqtt, open }, front] = [await broker(documented("acl")), await proxy()];
    await open();
    const [stdin, address] = [new PassThrough(), `https://shop.example:${front.port}/`];
    const m2 = await start(9, { stdin, token, mqtt, mqttUsername: "M2", machine: "M2", publicUrl: `${address}m2` });
    const { url } = await startFleet([], { token, mqtt, mqttUsername: "fleet" });
    await front.open(url, m2.url, site);
    expect((await fetch(`${url}metrics`)).status).toBe(401);

    const { page, shows } = await visit(address);
    await page.getByLabel("Token").fill(token);
    await page.keyboard.press("Enter");
    await page.getByRole("link", { name: "M2" }).click();
    stdin.write(wrongLayer(1));
    await page.getByRole("button", { name: "Acknowledge the alarm" }).click();
    await page.locator("[name=operator]").fill("Operator 1");
    await page.keyboard.press("Enter");
    await shows("#alarms", "Acknowledged by Operator 1");
    expect(await page.context().cookies()).toMatchObject([{ secure: true, httpOnly: true }]);

    const headers = { Authorization: `Bearer ${token}` };
    const request = get(`https://127.0.0.1:${front.port}/m2/api/events`, { headers, rejectUnauthorized: false });
    const [response] = await once(request, "response");
    // Unbuffered, the opening comes alone, and not when kilobytes have gathered.
    expect(String((await once(response, "data"))[0])).toMatch(/^retry: 1000/);
    expect(m2.status().troubles).toEqual([]);
    response.destroy();
  });

  test.skipIf(!analyzer)("the docs' unit is sound, resumes after a kill, and stops with a success", async () => {
    const [unit, folder, { url, open }] = [documented("ini"), freshPath(), await broker()];
    const messages = await open();
    mkdirSync(folder);
    writeFileSync(join(folder, "alloyscope@b8.service"), unit);
    const { stderr } = await promisify(execFile)(analyzer as string, [
      "verify",
      "--man=no",
      join(folder, "alloyscope@b8.service"),
    ]);
    expect(stderr).not.toContain("alloyscope@");

    for (const [name, target] of Object.entries({
      alloyscope: cliPath,
      "cube.safetensors": model,
      "b8.csv": planOf(9),
    }))
      symlinkSync(target, join(folder, name));
    const setting = (name: string) => (new RegExp(`^${name}=(.*)`, "m").exec(unit.replace("\\\n", "")) as string[])[1];
    const line = setting("ExecStart")
      .replaceAll("%i", "b8")
      .replace(/\b(9000|8316)\b/g, "0")
      .replace("mqtts://broker", url);
    const [program, ...words] = line.split(/ +/);
    const env = { PATH: [folder, dirname(process.execPath)].join(delimiter), ALLOYSCOPE_TOKEN: token };
    for (const signal of ["SIGKILL", "SIGTERM", "SIGHUP"] as const) {
      messages.length = 0;
      const child = spawn(program, words, { cwd: folder, env, stdio: "ignore" });
      onTestFinished(() => void child.kill("SIGKILL"));
      await until(() => expect(messages.at(-1)).toMatchObject({ url: "https://shop.example/m2/", layer: 1 }));
      child.kill(signal);
      const [code] = await once(child, "close");
      expect(setting("SuccessExitStatus").split(" ").includes(`${code}`)).toBe(signal !== "SIGKILL");
      await until(() => expect(messages.at(-1)?.state).toBe(signal === "SIGKILL" ? "offline" : "stopped"));
    }
  });
});
