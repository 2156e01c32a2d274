import { stored } from "../state/stored";
import { sidewaysStep } from "../ui/keys";
import { t } from "../words";

const WIDTH = { least: 320, usual: 420, most: 900, step: 24 };

export const panelWidth = stored("panel-width", WIDTH.usual);

export function Resizer() {
  const resize = (pixels: number) => {
    panelWidth.value = Math.round(Math.min(Math.max(pixels, WIDTH.least), WIDTH.most));
  };
  return (
    <hr
      class="resizer"
      tabIndex={0}
      aria-label={t().resizePanel}
      aria-orientation="vertical"
      aria-valuenow={panelWidth.value}
      aria-valuemin={WIDTH.least}
      aria-valuemax={WIDTH.most}
      onKeyDown={(event) => resize(panelWidth.value - sidewaysStep(event) * WIDTH.step)}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={({ currentTarget, pointerId, clientX }) => {
        if (currentTarget.hasPointerCapture(pointerId)) resize(innerWidth - clientX);
      }}
    />
  );
}
