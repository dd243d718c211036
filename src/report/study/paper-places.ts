import type { Figure } from "../kit/figure.js";
import { type Content, markup } from "../kit/markup.js";
import { section } from "../kit/page.js";
import { table } from "../kit/table.js";

/** The paper's figures and tables in its order, and the names of ours that match them. */
const PLACES: [place: string, shows: string, name: RegExp][] = [
  ["Figure 5", "The energy of the sound in 15 bands", /^sensor-\d+-acoustic-bands$/],
  ["Figure 6", "The RMS of the light", /^sensor-\d+-optical-rms$/],
  ["Figure 8", "Learning curves with cross-entropy", /^cnn-[12].*-learning$/],
  ["Table 6", "Confusion matrices with cross-entropy", /^cnn-[12].*-confusion$/],
  ["Figure 10a", "The learning curve with triplet loss", /^cnn-3-learning$/],
  ["Figure 10b", "The learning curve with circle loss", /^cnn-4-learning$/],
  ["Figure 11", "The latent dimensions with triplet loss", /^cnn-3-latent$/],
  ["Figure 12", "t-SNE with circle loss", /^cnn-4-tsne$/],
  ["Table 9", "Confusion matrices of the trees", /^cnn-[34]-confusion$/],
];

/** Says in the caption, and in the SVG's description, which of the paper's the figure matches. */
export function withPaperPlace(figure: Figure): Figure {
  const [place] = PLACES.find(([, , name]) => name.test(figure.name)) ?? [];
  if (!place) return figure;
  const remark = `Matches the paper's ${place}. `;
  return { ...figure, caption: remark + figure.caption, svg: figure.svg.replace("<desc>", `<desc>${remark}`) };
}

export function paperIndex(figures: readonly Figure[]): Content {
  const rows = PLACES.map(([place, shows, name]) => ({
    place,
    shows,
    ours: figures.filter((each) => name.test(each.name)),
  }));
  const link = ({ name }: Figure, index: number): Content => markup`${index > 0 && ", "}<a href="#${name}">${name}</a>`;
  return section(
    "The paper's figures",
    table(
      rows.filter(({ ours }) => ours.length > 0),
      [
        { heading: "In the paper", cell: ({ place }) => place },
        { heading: "It shows", cell: ({ shows }) => shows },
        { heading: "Here", cell: ({ ours }) => ours.map(link) },
      ],
    ),
  );
}
