import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/target/", "cli/templates/vendor/"] },
  js.configs.recommended,
  {
    files: ["cli/templates/**/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Other people's text must never be parsed as markup.",
        })),
      ],
    },
  },
  { files: ["cli/tests/**/*.js", "bench/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
