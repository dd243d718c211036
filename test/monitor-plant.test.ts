import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { get, type IncomingMessage } from "node:http";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { PassThrough, Readable } from "node:stream";
import { describe, expect, onTestFinished, test } from "vitest";
import { AlarmCommand } from "../src/monitor/outputs/alarm-command.js";
import { readBroker } from "../src/monitor/outputs/broker.js";
import { listenOn, readAddress } from "../src/monitor/server/access.js";
import { layerBytes, monitoredBuild, ofKind, sender, until, verdictsIn } from "./support/monitored-build.js";
import { broker, mosquitto } from "./support/servers.js";

const { freshPath, planOf, start, startCli } = monitoredBuild();
const token = "a-secret-of-some-length";
const wrongLayer = (layer: number) => layerBytes(layer, { composition: 80 });

function post(url: string, body: unknown, headers = {}) {
  const request = { method: "POST", body: JSON.stringify(body) };
  return fetch(`${url}api/actions`, { ...request, headers: { "Content-Type": "application/json", ...headers } });
}

async function rawGet(url: string, headers: Record<string, string>) {
  const [response] = await once(get(url, { headers }), "response");
  onTestFinished(() => void response.destroy());
  return response.on("error", () => {}) as IncomingMessage;
}

describe("the API", () => {
  test("resumes server-sent events after an id, and ends with the verdict", async () => {
    const stdin = new PassThrough();
    const { url, verdicts, events } = await start(3, { stdin });
    stdin.write(Buffer.concat([layerBytes(1), layerBytes(2)]));
    await verdicts(2);
    const { entry, windows, unfamiliar } = ofKind(events, "layer")[0];
    expect(await (await fetch(`${url}api/windows/${entry}`)).json()).toHaveLength(windows + unfamiliar);
    expect((await (await fetch(`${url}api/record?after=${entry}`)).json()).events).toEqual(events.slice(1));
    const response = await fetch(`${url}api/events`, { headers: { "Last-Event-ID": String(entry) } });
    expect((await post(url, { action: "end", operator: "Operator 1" })).status).toBe(200);
    const frames = [...(await response.text()).matchAll(/^id: \d+\ndata: (.*)$/gm)];
    expect(frames.map(([, data]) => JSON.parse(data))).toEqual(events.slice(1));
    expect(events.at(-1)).toMatchObject({ event: "finish", verdict: "inconclusive" });
  });

  test("limits its streams, judges on while nobody reads them, and frees them", async () => {
    const stdin = new PassThrough();
    const { url, verdicts } = await start(3, { stdin });
    const open = () => rawGet(`${url}api/events?traces`, {});
    const unread = await Promise.all(Array.from({ length: 32 }, open));
    expect((await open()).statusCode).toBe(503);
    stdin.write(layerBytes(1));
    expect(await verdicts(1)).toEqual(["1 pass"]);
    for (const response of unread) response.destroy();
    await until(async () => expect((await open()).statusCode).toBe(200));
  });

  test("refuses other hosts, other sites, and requests that are large or wrong", async () => {
    const { url, events } = await start(3, { listen: 0 });
    const pause = { action: "pause", operator: "Operator 1" };
    expect((await rawGet(url, { Host: "rebound.example" })).statusCode).toBe(403);
    expect((await post(url, pause, { Origin: "http://localhost:1" })).status).toBe(403);
    expect((await post(url, pause, { Origin: "null" })).status).toBe(403);
    expect((await post(url, pause, { "Content-Type": "text/plain" })).status).toBe(415);
    expect((await post(url, { ...pause, note: "x".repeat(20_000) })).status).toBe(413);
    for (const wrong of [
      { action: "pause" },
      { ...pause, action: "resume" },
      { ...pause, action: "acknowledge", alarm: 1 },
      7,
    ])
      expect((await post(url, wrong)).status).toBe(400);
    expect(events).toEqual([]);
  });

  test("says in plain words what is wrong with an action, and keeps every acknowledgement", async () => {
    const stdin = new PassThrough();
    const { url, events, verdicts } = await start(24, { stdin });
    const answer = async (action: object) =>
      (await (await post(url, { operator: "Operator 1", ...action })).json()).error;
    expect(await Promise.all([900, 1.5, -3].map((layer) => answer({ action: "set-layer", layer })))).toEqual([
      "The plan has layers 1 to 24, and so no layer 900.",
      "The layer must be a whole number.",
      "The plan has layers 1 to 24, and so no layer -3.",
    ]);
    expect(await answer({ action: "end", expires: "2020-01-01T00:00:00Z" })).toContain("too late");
    stdin.write(wrongLayer(1));
    await verdicts(1);
    const alarm = ofKind(events, "alarm")[0].entry;
    for (const note of ["Hopper", "Sieve"])
      expect(await answer({ action: "acknowledge", alarm, note })).toBeUndefined();
    expect(ofKind(events, "operator")).toMatchObject([{ note: "Hopper" }, { note: "Sieve" }]);
  });

  test("serves metrics, in which a machine's name stays text", async () => {
    const stdin = new PassThrough();
    const { url, verdicts } = await start(3, { stdin, machine: 'M"2\\\n}' });
    stdin.write(Buffer.concat([layerBytes(1), wrongLayer(2)]));
    await verdicts(2);
    const lines = (await (await fetch(`${url}metrics`)).text()).trimEnd().split("\n");
    const machine = String.raw`machine="M\"2\\\n}"`;
    expect(lines).toContain(`alloyscope_standing{${machine},standing="failed"} 1`);
    expect(lines).toContain(`alloyscope_layers{${machine},verdict="pass"} 1`);
    expect(lines.filter((line) => !/^(# (HELP|TYPE) )?alloyscope_\w+[ {]/.test(line))).toEqual([]);
  });

  test("asks for the token on both ports", async () => {
    const { url, sampleAddress, verdicts, warnings } = await start(3, { listen: 0, token });
    expect((await fetch(`${url}api/status`)).status).toBe(401);
    expect((await fetch(`${url}api/status`, { headers: { Authorization: `Bearer ${token}` } })).status).toBe(200);
    await once((await sender(sampleAddress)).end(`${token}x\n`), "close");
    (await sender(sampleAddress)).write(Buffer.concat([Buffer.from(`${token}\r\n`), layerBytes(1)]));
    expect(await verdicts(1)).toEqual(["1 pass"]);
    expect(warnings.at(-1)).toContain("did not begin with the token");
  });

  test("takes no address but loopback without a token", () => {
    for (const address of ["0.0.0.0:9000", "[::]:9000", "192.0.2.1:9000", "127.0.0.1.example:9000"]) {
      expect(() => readAddress("--listen", address, undefined)).toThrow("needs a token");
      expect(readAddress("--listen", address, token).port).toBe(9000);
    }
    expect(readAddress("--port", "[::1]:80", undefined)).toEqual({ host: "::1", port: 80 });
  });

  test("takes no samples from a browser, and lets a sender replace its dead connection", async () => {
    const { sampleAddress, verdicts } = await start(3, { listen: 0 });
    await expect(
      fetch(`http://127.0.0.1:${sampleAddress?.port}/`, { method: "POST", body: wrongLayer(1) }),
    ).rejects.toThrow();
    (await sender(sampleAddress)).write(layerBytes(1));
    await verdicts(1);
    (await sender(sampleAddress)).write(layerBytes(2));
    expect(await verdicts(2)).toEqual(["1 pass", "2 uncertain-number"]);
  });
});

describe.skipIf(process.platform === "win32")("--on-alarm", () => {
  test("gets the event as text on its input, and no secret in its environment", async () => {
    const [heard, machine] = [freshPath(), "M2 $(exit 1) '\""];
    const words = ["--plan", planOf(1), "--out", freshPath(), "--stdin", "--machine", machine];
    const onAlarm = `cat > ${heard}; echo "token: $ALLOYSCOPE_TOKEN." >&2; exit 9`;
    const run = startCli([...words, "--on-alarm", onAlarm], { env: { ALLOYSCOPE_TOKEN: token } });
    run.child.stdin.end(wrongLayer(1));
    expect((await run.closed)[0]).toBe(3);
    expect(JSON.parse(readFileSync(heard, "utf8"))).toEqual({ ...ofKind(run.events, "alarm")[0], machine });
    expect(run.stderr).toContain("ended with 9. token: .");
  });

  test("holds nothing up while it hangs", async () => {
    const [stdin, release] = [new PassThrough(), freshPath()];
    const { verdicts } = await start(9, { stdin, onAlarm: `until [ -e ${release} ]; do sleep 0.1; done` });
    stdin.write(Buffer.concat([1, 2, 3, 4, 5, 6].map(wrongLayer)));
    expect(await verdicts(6).finally(() => writeFileSync(release, ""))).toHaveLength(6);
  });

  test("runs once for every alarm of a burst", async () => {
    const heard = freshPath();
    const command = new AlarmCommand(`cat >> ${heard}`, (warning) => expect.fail(warning));
    const alarm = { event: "alarm", kind: "source", message: "", time: "", machine: "M2", entry: null } as const;
    for (let layer = 0; layer < 12; layer++) command.run({ ...alarm, layer });
    await command.close();
    expect(new Set(readFileSync(heard, "utf8").trim().split("\n")).size).toBe(12);
  });
});

test("a broker's credentials are parted from its address", () => {
  expect(readBroker("mqtts://m2:p%40ss@broker:8883", {})).toEqual({
    url: "mqtts://broker:8883",
    username: "m2",
    password: "p@ss",
  });
  for (const address of ["http://m2:secret@broker", "mqtt://m2:12/secret@broker", "m2:secret"])
    expect(() => readBroker(address, {})).toThrow(/^(?!.*secret)--mqtt needs/s);
});

describe.skipIf(!mosquitto)("MQTT", () => {
  test("keeps an alarm that the access list denies, says so, and holds up no other topic", async () => {
    const allowed = "pattern readwrite #\npattern deny alloyscope/+/alarms\n";
    const { url: mqtt, open, setAccess } = await broker(allowed);
    const [messages, stdin] = [await open(), new PassThrough()];
    const { warnings, status } = await start(9, { stdin, mqtt, machine: "M2", keepSignals: "none" });
    stdin.write(Buffer.concat([wrongLayer(1), layerBytes(2)]));
    await until(() => expect(verdictsIn(messages)).toEqual(["1 fail", "2 pass"]));
    expect(ofKind(messages, "alarm")).toEqual([]);
    expect(status().troubles).toEqual([expect.stringMatching(/refuses alloyscope\/M2\/alarms.*Not authorized/)]);
    expect(warnings.join()).toContain("refuses alloyscope/M2/alarms");
    setAccess("pattern readwrite #\n");
    await until(() => expect(status().troubles).toEqual([]));
    await until(() => expect(ofKind(messages, "alarm")).toMatchObject([{ layer: 1 }]));
    expect(verdictsIn(messages)).toHaveLength(2);
  });

  test("falls back to 3.1.1 for a broker that has no more, with a warning", async () => {
    const { url, open } = await broker();
    const messages = await open();
    // Refuses version 5 as an old broker does, and hands any other to Mosquitto.
    const old = createServer((socket) =>
      socket
        .on("error", () => {})
        .once("data", (opening) => {
          if (opening[opening.indexOf("MQTT") + 4] === 5) return socket.end(Buffer.from([0x20, 2, 0, 1]));
          const real = connect(Number(new URL(url).port), "127.0.0.1").on("error", () => {});
          real.write(opening);
          socket.pipe(real).pipe(socket);
        }),
    );
    onTestFinished(() => void old.close());
    const { port } = await listenOn(old, { host: "127.0.0.1", port: 0 }, "");
    const { warnings } = await start(9, { listen: 0, mqtt: `mqtt://127.0.0.1:${port}` });
    await until(() => expect(messages.at(-1)).toMatchObject({ state: "waiting" }));
    expect(warnings.join()).toContain("has no MQTT 5");
  });

  test.skipIf(process.platform === "win32")(
    "delivers after an outage and a kill, with a retained status and a will",
    async () => {
      const { url, open, close, subscribe } = await broker();
      const out = freshPath();
      const mqtt = url.replace("//", "//m2:hunter2@");
      const words = [
        "--plan",
        planOf(9),
        "--out",
        out,
        "--stdin",
        "--mqtt",
        mqtt,
        "--machine",
        "hall/#2+",
        "--keep-signals=none",
      ];
      const topic = "alloyscope/hall%2F%232%2B";
      let messages = await open();
      const run = startCli(words);
      run.child.stdin.write(layerBytes(1));
      await until(() => expect(messages.at(-1)).toMatchObject({ topic: `${topic}/status`, state: "on-plan" }));
      expect(ofKind(messages, "layer")).toMatchObject([
        { topic: `${topic}/layers`, layer: 1, machine: "hall/#2+", qos: 1 },
      ]);

      await close();
      run.child.stdin.write(wrongLayer(2));
      await until(() => expect(verdictsIn(run.events)).toHaveLength(2));
      // The subscriber must be back before the monitor is.
      run.child.kill("SIGSTOP");
      messages = await open();
      run.child.kill("SIGCONT");
      await until(() => expect(messages.at(-1)?.state).toBe("alarm"));
      expect(verdictsIn(messages)).toEqual(["2 fail"]);
      expect(ofKind(messages, "alarm")).toMatchObject([{ topic: `${topic}/alarms`, kind: "composition" }]);

      await close();
      run.child.stdin.write(layerBytes(3));
      await until(() => expect(verdictsIn(run.events)).toHaveLength(3));
      run.child.kill("SIGKILL");
      await run.closed;
      messages = await open();
      const resumed = startCli(words);
      await until(() => expect(verdictsIn(messages)).toEqual(["3 pass"]));
      resumed.child.kill("SIGKILL");
      await until(() => expect(messages.at(-1)?.state).toBe("offline"));
      const retained = await subscribe();
      const kept = [
        { topic: `${topic}/standing`, standing: "failed", retain: true },
        { topic: `${topic}/status`, state: "offline", retain: true },
      ];
      await until(() => expect(retained.toSorted((a, b) => a.topic.localeCompare(b.topic))).toMatchObject(kept));

      const written = readdirSync(out).map((name) => readFileSync(join(out, name), "latin1"));
      expect(run.stderr).toContain("out of reach");
      expect([run.stderr, JSON.stringify(run.events), ...written].join()).not.toContain("hunter2");
    },
  );

  test("delivers the end of a build that ended during an outage", async () => {
    const { url: mqtt, open } = await broker();
    const out = freshPath();
    const first = await start(1, { out, mqtt, stdin: Readable.from([layerBytes(1)]) });
    const { digest } = await first.result;
    expect(first.warnings.at(-1)).toContain("The same command delivers them");
    const messages = await open();
    expect(await (await start(1, { out, mqtt, listen: 0 })).result).toMatchObject({ verdict: "pass", digest });
    await until(() => expect(messages.at(-1)).toMatchObject({ state: "ended", verdict: "pass" }));
    expect(verdictsIn(messages)).toEqual(["1 pass"]);
  });
});
