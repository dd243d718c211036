import { markup } from "../kit/markup.js";
import { firstChoice, layersOf, type PlateChoice, type PlateScene, plateViews } from "./plate-views.js";

/** Brings the report's views of the plate to life. `onPick` is told what the reader chose; the result shows a choice. */
export function explorePlate(
  scene: PlateScene,
  onPick: (part?: string, layer?: number) => void,
): (choice: Partial<PlateChoice>) => void {
  const [views, controls] = ["plate-views", "plate-controls"].map((id) => document.getElementById(id) as HTMLElement);
  const layers = layersOf(scene.map);
  controls.innerHTML =
    markup`<label class="plate-slider">Layer <input id="plate-layer" type="range" min="0" max="${layers.length - 1}"></label>`.text;
  const slider = document.getElementById("plate-layer") as HTMLInputElement;
  let chosen = firstChoice(scene.map);

  function show({ layer = chosen.layer, part = chosen.part }: Partial<PlateChoice>): void {
    chosen = { layer, part };
    slider.valueAsNumber = Math.max(
      layers.findLastIndex((kept) => kept <= layer),
      0,
    );
    slider.setAttribute("aria-valuetext", `Layer ${layers[slider.valueAsNumber]}`);
    views.innerHTML = plateViews(scene, chosen).text;
  }
  slider.oninput = () => show({ layer: layers[slider.valueAsNumber] });
  slider.onchange = () => onPick(undefined, chosen.layer);
  views.onclick = ({ target }) =>
    onPick((target as Element).closest("[data-part]")?.getAttribute("data-part") ?? undefined);
  show({});
  return show;
}
