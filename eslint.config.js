import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import tseslint from "typescript-eslint";

export default defineConfig(
  globalIgnores([
    "**/target/",
    "**/dist/",
    ".cache/",
    "fixtures/",
    "vscode-extension/generated/",
    "daemon/http/assets/",
  ]),
  js.configs.recommended,
  { rules: { eqeqeq: ["error", "smart"] } },
  {
    files: ["**/*.ts", "**/*.tsx"],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      "@typescript-eslint/explicit-module-boundary-types": "error",
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/switch-exhaustiveness-check": [
        "error",
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  { files: ["tests/**"], rules: { "@typescript-eslint/explicit-module-boundary-types": "off" } },
  {
    // VS Code's API takes any object of the right shape where its types name a class, and any number as a column.
    files: ["vscode-extension/src/**/*.ts"],
    rules: {
      "@typescript-eslint/no-unsafe-class-instance-assignment": "off",
      "@typescript-eslint/no-unsafe-enum-assignment": "off",
    },
  },
  {
    // The script that the daemon embeds in an SVG runs in a browser.
    files: ["daemon/**/*.js"],
    languageOptions: { sourceType: "script", globals: { document: "readonly", window: "readonly" } },
  },
);
