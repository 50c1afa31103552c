import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/target/"] },
  js.configs.recommended,
  { files: ["cli/templates/*.js"], languageOptions: { sourceType: "script", globals: globals.browser } },
  { files: ["cli/tests/**/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
