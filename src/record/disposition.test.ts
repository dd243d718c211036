import fc from "fast-check";
import { expect, it } from "vitest";
import { madeUpBuild } from "../../test/support/made-up-build.js";
import { NO_PART } from "../plate/plate-plan.js";
import { splitByPart, summariseBuild } from "../verdict/parts.js";
import { signOff } from "./disposition.js";

const [LAYERS, PARTS] = [3, ["a", "b"]];
const whole = madeUpBuild({ height: LAYERS, tracks: 2 });
const plate = {
  partsFrom: "rectangles",
  files: [],
  parts: PARTS.map((part) => ({ part })),
  plans: { common: whole.plan, own: [] },
};
const layer = fc.integer({ min: 1, max: LAYERS });

const review = (decision: string) =>
  fc.record({
    decision: fc.constant(decision),
    part: fc.constantFrom(null, ...PARTS),
    about: fc.oneof(
      layer.map((own) => ({ layers: [[own, own]], caveat: null })),
      fc.constant({ layers: [], caveat: "stream" }),
    ),
    evidence: fc.constantFrom([], [{ file: "evidence/ct" }]),
  });
const badNews = fc.oneof(
  review("reject"),
  fc.record({ points: fc.tuple(fc.record({ part: fc.constantFrom(...PARTS), layer, value: fc.constant(500) })) }),
  fc.record({ verdict: fc.constantFrom("fail", "inconclusive"), part: fc.constantFrom(...PARTS, NO_PART), layer }),
  fc.constant({ kind: "stream", message: "Samples were lost.", blocksPass: true }),
);

/** Each part's disposition, from best to worst, on a plate that passed and then had this news. */
function ranksAfter(news) {
  const passed = PARTS.flatMap((part) => whole.layers.map((result) => ({ ...result, part, entry: 1 })));
  const entries = news.map((one, at) => ({ ...one, ...one.about, entry: at + 2 }));
  const having = (key: string) => entries.filter((one) => key in one);
  const results = [...passed, ...having("verdict").map((own) => ({ ...whole.layers[0], ...own }))];
  const header = { ...whole, plate };
  const summary = summariseBuild(header, results, having("blocksPass"), true);
  const build = {
    ...header,
    summary,
    parts: splitByPart(header, results),
    reviews: having("decision"),
    measured: having("points"),
  };
  return signOff(build)
    .parts.slice(0, 2)
    .map(({ disposition }) => ["released", "open", "rejected"].indexOf(disposition));
}

it("no bad news, wherever it is added, improves a part's disposition", () => {
  const seen = new Set();
  const history = fc.array(fc.oneof(badNews, review("accept"), review("accept")), { maxLength: 8 });
  const property = fc.property(history, badNews, fc.nat(8), (news, more, place) => {
    const [before, after] = [news, news.toSpliced(place, 0, more)].map(ranksAfter);
    seen.add(`${before[0]} to ${after[0]}`);
    for (const part of [0, 1]) expect(after[part]).toBeGreaterThanOrEqual(before[part]);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
  expect([...seen].sort()).toEqual(["0 to 0", "0 to 1", "0 to 2", "1 to 1", "1 to 2", "2 to 2"]);
});
