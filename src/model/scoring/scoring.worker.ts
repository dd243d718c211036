import { serveTasks } from "../../base/thread-pool.js";
import { scoringTasks } from "./tasks.js";

serveTasks(scoringTasks);
