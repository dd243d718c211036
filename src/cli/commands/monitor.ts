import type { Command } from "commander";
import type { MonitorOptions } from "../../monitor/options.js";
import {
  brokerCredentials,
  interfaceWidthOption,
  metaOption,
  threadsOption,
  tokenOption,
  withPlateOptions,
} from "../options.js";
import { followMonitor } from "../show-monitor.js";
import { asNumber, command, EXIT, terminalJob } from "../terminal.js";

function asChannels(text: string): number | string[] {
  return /^\s*\d+\s*$/.test(text) ? Number(text) : text.split(",").map((name) => name.trim());
}

export const monitorCommand: Command = command(
  "monitor",
  "Judge a running build, with a dashboard and alarms",
  "monitor cube.safetensors --plan plan.csv --out build-8.record --watch recordings/",
  "monitor cube.safetensors --plan plan.csv --out build-8.record --listen 9000 --mqtt mqtt://broker --machine M2",
  "monitor cube.safetensors --plan plan.csv --out replay.record --replay build-7/ --speed 2",
)
  .argument("<model>", "a model file")
  .requiredOption("--plan <plan>", "a CSV of from, to, composition and tolerance")
  .requiredOption("--out <dir>", "the folder for the record and its report; an unfinished record there is resumed")
  .option("--tolerance <amount>", "how far a composition may stray either way, where the plan does not say", asNumber)
  .addOption(metaOption("the part, machine or powder lot, to keep in the record; repeat it for each"))
  .addOption(threadsOption())
  .option("--force", "set an earlier record in --out aside, and begin a new one")
  .optionsGroup("Sources (give one):")
  .option("--watch <dir>", "a folder that gets a file a layer; an alarm comes only once the file is there")
  .option("--listen <[host:]port>", "take interleaved samples on a TCP port")
  .option("--stdin", "take interleaved samples on standard input")
  .option("--replay <file...>", "play a recorded build: a file a layer, their folder, or one long recording")
  .optionsGroup("Reading the source:")
  .option("--speed <times>", "of a replay; 0 is as fast as it goes (default: 1)", asNumber)
  .option("--silence <seconds>", "raise an alarm after this long without new samples or files (default: 60)", asNumber)
  .option("--settle <seconds>", "how long a watched file must stay unchanged to be read (default: 1)", asNumber)
  .option("--layer-pattern <pattern>", "where the layer is in a file's name, such as scan{layer}_*")
  .option("--first-layer <layer>", "the layer with which a stream or a replay begins", asNumber)
  .option("--sample-type <type>", "of a stream, such as int16 or float64 (default: the rig's, or float32)")
  .option("--big-endian", "the stream's samples are big-endian")
  .option("--channels <count|names>", "how many channels a stream has, or their names in order", asChannels)
  .option("--rig <rig>", "other wiring for the model's sensors, or the mirrors' position")
  .option("--keep-signals <alarms|all|none>", "which layers of a stream to save in --out (default: alarms)")
  .option("--signals-budget <gigabytes>", "the most disk space that saved signals may take (default: 20)", asNumber)
  .optionsGroup("Dashboard and plant:")
  .option("--port <[host:]port>", "the dashboard and API (default: 8316 on loopback, or else a free port)")
  .addOption(tokenOption())
  .option("--public-url <url>", "the dashboard's address behind a proxy, for the fleet's link")
  .option("--keep-open", "go on serving the dashboard after the build, until Ctrl-C")
  .option("--reopen", "serve the dashboard of a build that has ended, until Ctrl-C")
  .option("--mqtt <url>", "publish to a broker; ALLOYSCOPE_MQTT_USERNAME and ALLOYSCOPE_MQTT_PASSWORD sign in")
  .option("--machine <name>", "in topics and on the dashboard (default: --meta machine, or this computer's name)")
  .option("--on-alarm <command>", "run this for each alarm, with the event as JSON on its standard input")
  .action(async (model: string, { json, ...options }: MonitorOptions & { json?: boolean }) => {
    const { monitor } = await import("../../jobs/monitor.js");
    const job = terminalJob();
    const running = await monitor(model, { ...options, ...brokerCredentials(), ...job });
    const hasEnded = await followMonitor(running, json);
    if (!hasEnded && job.signal.aborted) process.exitCode = EXIT.interrupted;
  });

withPlateOptions(monitorCommand).addOption(interfaceWidthOption());
