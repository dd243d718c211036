import { InputError } from "../base/errors.js";
import { clamp, sum } from "../base/statistics.js";
import { groupBySet } from "../plate/parameters.js";
import type { PlatePart } from "./geometry.js";
import { type Laser, NOMINAL } from "./laser.js";
import type { Composition } from "./process.js";

const COUPON = { shape: "block", size: 10, hatch: 0.4 } as const;
/** In mm: between crossed coupons, and the widest, whose contour at 300 mm/s is still under a rig's longest track. */
const COUPON_GAP = 4;
const WIDEST_COUPON = 35;
/** The seconds of laser time in a layer, above which each crossed coupon is printed only once. */
const LONGEST_TWICE = 30;

/** A faster set has a wider coupon with as many hatches, so that its tracks still outlast a window. */
function couponAt(speed: number): { size: number; hatch: number; seconds: number } {
  const size = Math.round(clamp((COUPON.size * speed) / NOMINAL.speed, COUPON.size, WIDEST_COUPON));
  const hatch = (size * COUPON.hatch) / COUPON.size;
  return { size, hatch, seconds: (size ** 2 / hatch + 4 * size) / speed };
}

export function namesHatchSet({ kind = "hatch" }: Laser): boolean {
  return kind === "hatch";
}

/** Every grade at every set. Twins lie opposite and are printed in opposite orders, so place and time stand for neither. */
function crossed(given: readonly Composition[], _height: number, lasers: readonly Laser[]): PlatePart[] {
  const grades = [...new Set(given)];
  const sets = groupBySet(lasers.filter(namesHatchSet), (laser) => laser).map(({ set }) => set);
  if (sets.length === 0) {
    throw new InputError(
      'The plate "crossed" needs parameter sets for its hatches, but none is given.\n' +
        "Name each with --laser, as in --laser 200:600 --laser 285:700.",
    );
  }
  const pitch = COUPON_GAP + Math.max(...sets.map(({ speed }) => couponAt(speed).size));
  const square = Math.ceil(Math.sqrt(2 * grades.length * sets.length));
  // Whole rounds of the grades in a row would give each grade a column.
  const columns = square + Number(square % grades.length === 0);
  const coupons = (copy: string, side: number): PlatePart[] =>
    sets.flatMap((_, round) =>
      grades.map((grade, index) => {
        const { power, speed } = sets[(round + index) % sets.length];
        const place = round * grades.length + index;
        const x = side * pitch * ((place % columns) - (columns - 1) / 2);
        const y = side * pitch * (Math.floor(place / columns) + 0.5);
        const { size, hatch } = couponAt(speed);
        const name = `${grade}-${power}W-${speed}-${copy}`;
        return { name, shape: "block", size, hatch, grade, x, y, power: power / NOMINAL.power, speed };
      }),
    );
  const seconds = 2 * grades.length * sum(sets.map(({ speed }) => couponAt(speed).seconds));
  return [...coupons("a", 1), ...(seconds <= LONGEST_TWICE ? coupons("b", -1).reverse() : [])];
}

/** Ready-made plates, for these grades and a build of this many layers. */
export const PLATES = {
  /** What a real plate asks of a judge: supports, a pin, a cone that ends early, a lattice, and skin and core. */
  mixed: (_grades: readonly Composition[], height: number): PlatePart[] => {
    const upTo = (share: number): number => Math.ceil(share * height);
    const supported = Math.floor(0.1 * height);
    const support: PlatePart = { name: "block", shape: "support", size: 6, layers: [1, supported] };
    return [
      ...(supported > 0 ? [support] : []),
      { name: "block", shape: "block", size: 6, layers: [supported + 1, height] },
      { name: "pin", shape: "cylinder", size: 2 },
      { name: "cone", shape: "cylinder", size: 3.5, top: 0.8, layers: [1, upTo(0.75)] },
      { name: "lattice", shape: "lattice", size: 5, layers: [1, upTo(0.5)] },
      { name: "shell", shape: "cylinder", size: 4, core: 2 },
    ];
  },
  /** Every grade twice, on opposite sides of the plate's middle, so that no place stands for a grade. */
  calibration: (grades: readonly Composition[]): PlatePart[] =>
    ["a", "b"].flatMap((copy, side) =>
      grades.map((grade, index) => {
        const angle = Math.PI * (side + index / grades.length);
        const reach = Math.max(16, 5 * grades.length);
        const [x, y] = [Math.cos, Math.sin].map((wave) => Math.round(reach * wave(angle)));
        return { name: `${grade}-${copy}`, ...COUPON, grade, x, y };
      }),
    ),
  crossed,
};
