import { groupBy } from "../base/lists.js";
import type { SensorChange } from "../verdict/qualification.js";
import type { PastBuild } from "./past-build.js";

/** The records of one build get the earliest date that any of them gives it, as a copy of a recording looks newer. */
export function newestFirst<Build extends PastBuild>(builds: Iterable<Build>): Build[] {
  const dated = [...groupBy(builds, ({ recordings, record }) => recordings ?? record).values()].flatMap((same) => {
    const [printed] = same.map((build) => build.printed).sort();
    return same.map((build) => ({ ...build, printed }));
  });
  const orderOf = ({ printed = "9999", started }: PastBuild): string => `${printed} ${started}`;
  return dated.sort((a, b) => orderOf(b).localeCompare(orderOf(a)));
}

/** Each machine's ended builds, the oldest first, from a list that is `newestFirst`. A build counts once, by its latest record. */
export function trendsOf<Build extends PastBuild>(builds: readonly Build[]): Map<string, Build[]> {
  const ended = builds.filter(({ verdict, machine }) => verdict && machine).reverse();
  const once = (own: Build[]): Build[] => [...new Map(own.map((one) => [one.recordings ?? one.record, one])).values()];
  return new Map([...groupBy(ended, ({ machine }) => machine as string)].map(([machine, own]) => [machine, once(own)]));
}

/** The latest estimate for each sensor. A build in which a sensor was dead has none, and must not clear its flag. */
export function latestChanges(trend: readonly PastBuild[]): SensorChange[] {
  const changes = trend.flatMap(({ sensorChanges = [] }) => sensorChanges);
  return [...new Map(changes.map((change) => [change.sensor, change])).values()];
}
