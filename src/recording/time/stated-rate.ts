import { range } from "../../base/lists.js";
import { hertz, listOf } from "../../base/wording.js";
import type { SourceFile } from "../source-file.js";
import { hertzIn, secondsIn, splitUnit } from "../units.js";

// Names are matched in lower case, without spaces or marks, and may end in a unit.
const RATE_NAMES =
  "fs|sr|sfreq|srate|fsampl?e?|(?:samp|samples?|sampling|acq|acquisition|adc)(?:rate|freq|frequency)|samplespersec(?:ond)?|abtast(?:rate|frequenz)";
const INTERVAL_NAMES =
  "dt|tinterval|delta[tx]|(?:wf|x|time)incr?(?:ement)?|hresolution|(?:sample|sampling|time)(?:interval|period|step)|abtastintervall";
/** These may be of something else, such as a shaft or a scanner. */
const VAGUE_NAMES = "(?:scan)?rate|increment|interval";
const NAME = new RegExp(
  `^(?:(${RATE_NAMES})|(${INTERVAL_NAMES})|(${VAGUE_NAMES}))(?:in)?([kmg]?(?:hz|sps)|[mnuµ]?s(?:ec|econds)?)?$`,
);
/** Intervals are often printed to three digits. */
const AGREEMENT = 0.01;

/** A single number beside the samples: an attribute, a scalar, or a line of a preamble. */
export interface HeaderSetting {
  /** The group or channel that it holds for. Empty for the whole file. */
  scope: string;
  name: string;
  value: number;
  unit?: string;
}

export interface StatedRate extends HeaderSetting {
  rate: number;
  isVague: boolean;
}

/** Takes the noise of a division off a rate: 1 / 2.5e-6 is 400,000, and not 399,999.99999999994. */
export function tidyRate(rate: number, relativeError = 1e-12): number | null {
  if (!(rate > 0 && Number.isFinite(rate))) return null;
  for (let digits = 1; digits < 15; digits++) {
    const round = Number(rate.toPrecision(digits));
    if (Math.abs(round - rate) <= rate * relativeError) return round;
  }
  return rate;
}

export function ratesAgree(a: number, b: number, tolerance = AGREEMENT): boolean {
  return Math.abs(a / b - 1) <= tolerance;
}

/** The rate that a setting states, such as `fs`, "Sample rate (kHz)" or `dt_us`, or undefined if it is another. */
export function statedRate(setting: HeaderSetting): StatedRate | undefined {
  const label = splitUnit(setting.name.trim());
  const [, ofRate, ofInterval, vague, suffix] = NAME.exec(label.name.toLowerCase().replace(/[\s_.-]/g, "")) ?? [];
  if (!(ofRate ?? ofInterval ?? vague)) return undefined;
  const isInterval = ofInterval !== undefined || vague?.startsWith("in");
  const unit = (setting.unit || label.unit || suffix || (isInterval ? "s" : "Hz"))
    .replace(/^[([]|\s*[(,;)\]].*$/g, "")
    .replace(/(\/| per )(sample|sa|pt|point|ch|channel)\.?$/i, "");
  // Loggers write "Sample rate: 10 ms", so the unit tells a rate from an interval.
  const seconds = secondsIn(unit);
  const exact = seconds ? 1 / (setting.value * seconds) : setting.value * (hertzIn(unit) ?? Number.NaN);
  // Settings are often single-precision floats.
  const rate = tidyRate(exact, seconds ? 1e-7 : undefined);
  // Writers leave an interval of 1 where they know none.
  return rate ? { ...setting, rate, isVague: vague !== undefined || rate === 1 } : undefined;
}

/** The `expected` rate in place of one from an interval that is its own, rounded: 0.000195 s at 5,120 Hz. */
function unrounded(stated: StatedRate | undefined, expected = Number.NaN): StatedRate | undefined {
  if (!stated || !ratesAgree(stated.rate, expected)) return stated;
  const [ofInterval, ofRate] = [1 / stated.rate, stated.rate].map(
    (number) => range(8).find((more) => ratesAgree(Number(number.toPrecision(more + 1)), number, 2e-7)) ?? 8,
  );
  const printed = (rate: number): string => (1 / rate).toPrecision(ofInterval + 1);
  // A round rate, such as 400 kHz from 2.5 µs, is meant as it stands.
  const isRounded = ofRate > Math.max(ofInterval, 3) && printed(expected) === printed(stated.rate);
  return isRounded ? { ...stated, rate: expected } : stated;
}

/**
 * The rate that holds, of those stated around a channel: the nearest, and a plain name before a vague one.
 * Where two disagree, only the rate that the user expects can settle it.
 */
export function chooseRate(file: SourceFile, around: readonly StatedRate[], expected?: number): StatedRate | undefined {
  const nearest = (rates: readonly StatedRate[]): StatedRate[] => {
    const depth = rates.reduce((most, { scope }) => Math.max(most, scope.length), 0);
    return rates.filter(({ scope }) => scope.length === depth);
  };
  const plain = nearest(around.filter(({ isVague }) => !isVague));
  const depth = plain[0]?.scope.length ?? -1;
  const vague = nearest(around.filter(({ isVague, scope, rate }) => isVague && rate !== 1 && scope.length > depth));
  const rivals = [...plain, ...vague];
  if (rivals.every(({ rate }) => ratesAgree(rate, rivals[0].rate))) return unrounded(rivals[0] ?? around[0], expected);
  const claims = listOf(rivals.map(({ name, rate }) => `${hertz(rate)} as "${name}"`));
  if (expected === undefined)
    throw file.refusal(`states rates that disagree: ${claims}.\nGive the true one with --rate.`);
  const chosen = rivals.find(({ rate }) => ratesAgree(rate, expected)) ?? rivals[0];
  file.warn(`states rates that disagree: ${claims}.`);
  return chosen;
}
