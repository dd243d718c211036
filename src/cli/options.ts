import { type Command, InvalidArgumentError, Option } from "commander";
import { asNumber } from "./terminal.js";

export function threadsOption(): Option {
  return new Option("--threads <count>", "the most threads to use (default: one a core)").argParser(asNumber);
}

/** `--meta key=value`, which may be given several times. */
export function metaOption(description: string): Option {
  return new Option("--meta <key=value>", description).argParser((pair, earlier: Record<string, string> = {}) => {
    const [, key, value] = /^\s*([^=]*[^=\s])\s*=(.*)$/s.exec(pair) ?? [];
    if (!key) throw new InvalidArgumentError("It must be a key and a value, such as machine=M2.");
    if (Object.hasOwn(earlier, key)) throw new InvalidArgumentError(`${key} is given twice.`);
    return { ...earlier, [key]: value.trim() };
  });
}

/** Adds what tells a plate's parts and heights. */
export function withPlateOptions(command: Command): Command {
  return command
    .optionsGroup("The plate:")
    .option("--scan <file...>", "the scan path, as .cli, .ilt or .ovf, which gives the parts and their heights")
    .option("--scan-start <layer>", "the number of the scan path's lowest layer (default: 1)", asNumber)
    .option(
      "--parts <file>",
      "a CSV of part, x0, y0, x1 and y1 in mm: for a rig with position, or the bodies of a scan path",
    )
    .option("--layer-height <height>", "in mm, or with a unit such as 50um");
}

export function interfaceWidthOption(): Option {
  const about = "the strip between two bodies that may hold anything between them (default: 0.3)";
  return new Option("--interface-width <mm>", about).argParser(asNumber);
}

export function tokenOption(): Option {
  return new Option("--token <token>", "the secret that any address but loopback needs").env("ALLOYSCOPE_TOKEN");
}

/** These are no flags, which would show in the list of processes. */
export function brokerCredentials(): { mqttUsername?: string; mqttPassword?: string } {
  return { mqttUsername: process.env.ALLOYSCOPE_MQTT_USERNAME, mqttPassword: process.env.ALLOYSCOPE_MQTT_PASSWORD };
}

export function withSwapOptions(command: Command): Command {
  return command
    .option("--swap-sensors", "for the paper's files: D1 is optical and D2 acoustic (default: their levels tell)")
    .option("--no-swap-sensors", "D1 is acoustic and D2 optical, whatever their levels");
}
