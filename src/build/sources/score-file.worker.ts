import { workerData } from "node:worker_threads";
import { serveInOrder } from "../../base/task-pool.js";
import { openScorer } from "../../model/scoring/open-scorer.js";
import { type FileTask, scoreWholeFile } from "./score-file.js";

const { model, keepsSamples } = workerData;
const scorer = await openScorer(model, { threads: 1, keepsSamples });
await serveInOrder((task: FileTask) => scoreWholeFile({ model, scorer }, task));
