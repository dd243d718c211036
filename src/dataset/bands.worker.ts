import { serveTasks } from "../base/thread-pool.js";
import { bandTasks } from "./band-energies.js";

serveTasks(bandTasks);
