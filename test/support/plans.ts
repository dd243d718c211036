export const LASER = { power: "200", speed: "600" };

/** A plan of these rows of `from,to,composition,tolerance`, at the power and speed that the simulator prints with. */
export function planText(...rows: string[]) {
  const stated = rows.map((row) => `${row},200,600\n`);
  return `from,to,composition,tolerance,power,speed\n${stated.join("")}`;
}
