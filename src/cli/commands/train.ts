import type { Command } from "commander";
import { command } from "../terminal.js";

export const trainCommand: Command = command("train", "");
