import { addScaled, dot, type Vector } from "../algebra.js";

/** A direction with less than this share of its squared length outside the span adds nothing to it. */
const NEGLIGIBLE = 1e-8;

/** The span of some directions, by Gram and Schmidt. */
export class Subspace {
  readonly basis: Float64Array[] = [];

  constructor(directions: readonly Vector[] = []) {
    for (const direction of directions) this.add(direction);
  }

  /** Gives the unit vector that the direction adds, if it adds one. */
  add(direction: Vector): Float64Array | undefined {
    const rest = this.outside(direction);
    const square = dot(rest, rest);
    if (!(square > NEGLIGIBLE * dot(direction, direction))) return undefined;
    addScaled(rest, rest, square ** -0.5 - 1);
    this.basis.push(rest);
    return rest;
  }

  /** The part of a vector that lies outside the span. */
  outside(vector: Vector): Float64Array {
    const rest = new Float64Array(vector);
    for (const unit of this.basis) addScaled(rest, unit, -dot(unit, rest));
    return rest;
  }
}
