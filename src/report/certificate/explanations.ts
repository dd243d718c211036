// A certificate is read without the manual, so it explains its own rule and its own words.
import { duration, formatNumber } from "../../base/wording.js";
import type { Qualification } from "../../verdict/qualification.js";
import type { Fact } from "../build/statements.js";

function uncertaintyText({ grades, unit = "" }: Qualification["model"]): string {
  const stated = grades.flatMap(({ uncertainty }) => uncertainty ?? []);
  if (stated.length === 0)
    return "No uncertainty was given for the compositions of the calibration samples. They are taken as exact, so the interval leaves out any error in them.";
  const lacking = stated.length < grades.length ? " For some grades none was given, and those are taken as exact." : "";
  const amount = `± ${formatNumber(Math.max(...stated))} ${unit}`.trim();
  return `The compositions of the calibration samples are uncertain by up to ${amount}, and the interval includes that.${lacking}`;
}

/** How a reading becomes a verdict. */
export function decisionRule({ model }: Qualification, hasReadings: boolean): string[] {
  if (!hasReadings && model.grades[0].value !== null)
    return [
      "No composition was read. A layer passes if its signals are like those of good builds of the planned composition, at the same laser parameters. That does not show that its composition is within a tolerance.",
    ];
  if (model.grades[0].value === null)
    return [
      "A layer passes if, with a probability of 97.5 %, most of its signals are those of the planned grade. It fails if they are just as surely not, and is otherwise inconclusive.",
    ];
  return [
    "The rule uses guard bands as wide as the expanded uncertainty of each reading, as in ILAC-G8:09/2019. A layer passes only if the whole " +
      "95 % interval of its reading lies within the tolerance, or, where the first page says so, that of a range of layers around it. " +
      "This leaves a risk of about 2.5 % at a limit. A layer fails if its " +
      "interval, or that of a stretch of its tracks, lies wholly outside, and further from the plan than a good layer would read by chance. Any other layer is inconclusive, and a person decides.",
    "The interval includes the noise of the signals, the differences between layers and between builds as calibration showed them, " +
      `and what is not known of the sensors' state. ${uncertaintyText(model)}`,
  ];
}

export function termsOf({ model: { rig }, plate }: Qualification): Fact[] {
  return [
    ["Verdict", "What the signals showed. No review changes it."],
    [
      "Disposition",
      "Whether the part may be used, from the verdicts, the reviews and any measurements of the finished part.",
    ],
    ["Concession", "A person's acceptance, on evidence, of what failed or was found off plan."],
    ["Caveat", "A doubt about the model or the plan, and not about one layer."],
    ...(plate?.plans.bodies
      ? [
          [
            "Body, interface",
            "A body is the piece of a part that is made of one material. Two bodies meet at an interface.",
          ] as Fact,
        ]
      : []),
    ["Grade", "A composition that the model was calibrated with."],
    [
      "Track, window",
      `A track is one pass of the laser. A window is up to ${duration(rig.window / rig.rate)} of its signals, which are scored together.`,
    ],
    [
      "Held out, fold",
      "Data that is held out is kept from training, to test the model on. A fold is one share of the data, which is held out in its turn.",
    ],
    ["Digest", "A hash of the whole record of the build. Any change to the record changes it."],
  ];
}
