/** The host's colours and font, for the canvas. */
import type { ViewSummary } from "../../generated/ViewSummary";
import { Store } from "../state/store";
import { forgetTextWidths } from "./text";

export interface Theme {
  isDark: boolean;
  isHighContrast: boolean;
  background: string;
  foreground: string;
  faint: string;
  accent: string;
  /** For text on a frame. */
  ink: string;
  font: string;
}

type Rgb = [number, number, number];

/** Red against blue survives every common colour blindness, and both ends keep their labels legible. */
const DIVERGING: Record<"dark" | "light", Record<"less" | "same" | "more", Rgb>> = {
  dark: { less: [40, 112, 196], same: [66, 68, 73], more: [196, 62, 54] },
  light: { less: [100, 160, 232], same: [224, 225, 228], more: [240, 116, 104] },
};

export const theme = new Store(readTheme());

/** Reads the theme now, and again whenever the host changes it. */
export function followTheme(): void {
  const read = (): void => {
    forgetTextWidths();
    theme.set(readTheme());
  };
  const observer = new MutationObserver(read);
  observer.observe(document.body, { attributeFilter: ["data-theme", "data-contrast"] });
  observer.observe(document.documentElement, { attributeFilter: ["style"] });
  read();
}

export function moduleFill(summary: ViewSummary, slot: number): string {
  return summary.fills[slot]?.[theme.value.isDark ? 1 : 0] ?? theme.value.faint;
}

/** From -100, the most blue, to 100, the most red. */
export function deltaFill(strength: number): string {
  const { less, same, more } = DIVERGING[theme.value.isDark ? "dark" : "light"];
  // The curve makes a change of a point or two visible, well short of saturation.
  const mix = (Math.abs(strength) / 100) ** 0.6;
  const end = strength < 0 ? less : more;
  const channel = (index: 0 | 1 | 2): number => Math.round(same[index] + (end[index] - same[index]) * mix);
  return `rgb(${channel(0)}, ${channel(1)}, ${channel(2)})`;
}

function readTheme(): Theme {
  const style = getComputedStyle(document.body);
  const colour = (name: string): string => style.getPropertyValue(name);
  const isDark = document.body.dataset.theme !== "light";
  return {
    isDark,
    isHighContrast: document.body.dataset.contrast === "high",
    background: colour("--background"),
    foreground: colour("--foreground"),
    faint: colour("--faint"),
    accent: colour("--accent"),
    ink: isDark ? "#ffffff" : "#14161a",
    font: `12px ${style.fontFamily}`,
  };
}
