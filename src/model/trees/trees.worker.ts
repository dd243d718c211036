import { serveTasks } from "../../base/thread-pool.js";
import { treeTasks } from "./grow.js";

serveTasks(treeTasks);
