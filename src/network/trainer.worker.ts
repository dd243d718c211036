import { serveTasks } from "../base/thread-pool.js";
import { trainerTasks } from "./trainer-tasks.js";

serveTasks(trainerTasks());
