import { parentPort, workerData } from "node:worker_threads";
import { hashInTurn } from "./file-hash.js";

parentPort?.postMessage(await hashInTurn(workerData));
