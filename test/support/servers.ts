import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { connectAsync } from "mqtt";
import { onTestFinished } from "vitest";
import { listenOn } from "../../src/monitor/server/access.js";
import { codeBlocks } from "./docs.js";
import { findProgram } from "./environment.js";
import { until } from "./monitored-build.js";

export const [mosquitto, nginx] = ["mosquitto", "nginx"].map(findProgram);

export const documented = (language: string) =>
  codeBlocks(language).find(({ path }) => path === "docs/fleet.md")?.code as string;

async function freePort() {
  const spare = createServer();
  const { port } = await listenOn(spare, { host: "127.0.0.1", port: 0 }, "");
  await once(spare.close(), "close");
  return port;
}

/** Servers that root starts go on as another user, who must be able to read their files. */
function openFolder() {
  const folder = mkdtempSync(join(tmpdir(), "alloyscope-"));
  chmodSync(folder, 0o755);
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

async function serve(program: string, words: string[], port: number) {
  const child = spawn(program, words, { stdio: "ignore" });
  const closed = once(child, "close");
  onTestFinished(() => (child.kill() ? closed.then(() => {}) : undefined));
  await until(async () => {
    const socket = connect(port, "127.0.0.1");
    await once(socket, "connect");
    socket.destroy();
  });
  return child;
}

function certify(folder: string) {
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=shop.example";
  const words = `${request} -addext subjectAltName=IP:127.0.0.1 -keyout shop.key -out shop.pem`.split(" ");
  execFileSync("openssl", words, { cwd: folder, stdio: "ignore" });
  chmodSync(join(folder, "shop.key"), 0o644);
  return join(folder, "shop.pem");
}

/** A Mosquitto that is not yet open. It takes any user's name on trust. `more` are lines of its settings. */
export async function broker(accessList?: string, { more = "", hasTls = false } = {}) {
  const [port, tlsPort, folder] = [await freePort(), await freePort(), openFolder()];
  const [settings, acl] = [join(folder, "mosquitto.conf"), join(folder, "acl")];
  const tls = hasTls && { url: `mqtts://127.0.0.1:${tlsPort}`, authority: certify(folder) };
  const secure = tls ? `listener ${tlsPort} 127.0.0.1\ncertfile ${tls.authority}\nkeyfile ${folder}/shop.key\n` : "";
  writeFileSync(acl, accessList ?? "pattern readwrite #\n");
  writeFileSync(settings, `listener ${port} 127.0.0.1\nallow_anonymous true\nacl_file ${acl}\n${more}\n${secure}`);
  const url = `mqtt://127.0.0.1:${port}`;
  let child: ChildProcess | undefined;

  async function subscribe() {
    const client = await connectAsync(url, { reconnectPeriod: 0, username: "fleet" }, false);
    onTestFinished(() => client.endAsync(true));
    const messages: { event: string; topic: string; state?: string; retain: boolean; qos: number }[] = [];
    client.on("message", (topic, bytes, { retain, qos }) =>
      messages.push({ ...JSON.parse(`${bytes}`), topic, retain, qos }),
    );
    await client.subscribeAsync("alloyscope/#", { qos: 1 });
    return messages;
  }
  async function open() {
    child = await serve(mosquitto as string, ["-c", settings], port);
    return subscribe();
  }
  function setAccess(list: string) {
    writeFileSync(acl, list);
    child?.kill("SIGHUP");
  }
  const close = () => child?.kill("SIGKILL") && once(child, "exit");
  return { url, tls, open, close, subscribe, setAccess };
}

/** An nginx with a certificate of its own. `open` takes the site of the docs, with its pages at these addresses. */
export async function proxy() {
  const [port, folder] = [await freePort(), openFolder()];
  certify(folder);
  async function open(fleet: string, dashboard: string, site = documented("nginx")) {
    const own = site
      .replace("443", `127.0.0.1:${port}`)
      .replaceAll("/etc/ssl", folder)
      .replace(/http:\/\/127.0.0.1:831([67])\//g, (_, digit) => (digit === "7" ? fleet : dashboard));
    mkdirSync(join(folder, "temp"));
    const paths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path temp;`);
    const settings = `daemon off; pid nginx.pid; events {} http { ${paths.join(" ")} ${own} }`;
    writeFileSync(join(folder, "nginx.conf"), settings);
    await serve(nginx as string, ["-p", folder, "-c", "nginx.conf", "-e", "stderr"], port);
  }
  return { port, open };
}
