import { Document, isMap, visit } from "yaml";
import type { Rig } from "../signal/rig.js";

/** A rig as the YAML that `--rig` reads, under a comment that says so. */
export function rigYaml({ rate, window, sensors, ...others }: Rig): string {
  // An object would put sensors that are named by numbers in another order.
  const byName = new Map(sensors.map(({ name, ...sensor }) => [name, sensor]));
  const document = new Document({ rate, window, ...others, sensors: byName });
  const blocks = [document.contents, document.get("sensors")];
  visit(document, (_, node) => {
    if (isMap(node)) node.flow = !blocks.includes(node);
  });
  return `# Its rig. Saved as a file, these lines serve as --rig.\n${document.toString({ lineWidth: 0 }).trimEnd()}`;
}
