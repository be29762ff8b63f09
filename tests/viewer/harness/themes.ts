/** The class and the variables that VS Code gives a webview under its default themes. */

export type ThemeName = keyof typeof CLASSES;

const CLASSES = { dark: "vscode-dark", light: "vscode-light", contrast: "vscode-high-contrast" };

/** A value for each theme, in the order of `CLASSES`. An empty one is not set. */
const VARIABLES = {
  "editor-background": ["#1f1f1f", "#ffffff", "#000000"],
  foreground: ["#cccccc", "#3b3b3b", "#ffffff"],
  focusBorder: ["#0078d4", "#005fb8", "#f38518"],
  contrastBorder: ["", "", "#6fc3df"],
  contrastActiveBorder: ["", "", "#f38518"],
  "editorWidget-background": ["#202020", "#f8f8f8", "#0c141f"],
  "widget-shadow": ["rgba(0, 0, 0, 0.36)", "rgba(0, 0, 0, 0.16)", ""],
  "editorWarning-foreground": ["#cca700", "#bf8803", "#ffd370"],
  errorForeground: ["#f85149", "#f85149", "#f48771"],
  "button-background": ["#0078d4", "#005fb8", "#000000"],
  "button-foreground": ["#ffffff", "#ffffff", "#ffffff"],
  "input-background": ["#313131", "#ffffff", "#000000"],
  "input-border": ["#3c3c3c", "#cecece", "#6fc3df"],
  "input-placeholderForeground": ["#989898", "#767676", "#b3b3b3"],
  "textLink-foreground": ["#4daafc", "#005fb8", "#21a6ff"],
};

export function themeOf(name: ThemeName): { className: string; style: string } {
  const index = Object.keys(CLASSES).indexOf(name);
  const rules = Object.entries(VARIABLES).map(
    ([key, values]) => values[index] && `--vscode-${key}: ${values[index]};`,
  );
  return { className: CLASSES[name], style: rules.join("") };
}
