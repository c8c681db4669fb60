import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { languageOptions: { ecmaVersion: 2024, globals: globals.browser } }, // the explorer promises browsers from 2024
  {
    // Solara runs this as a classic script, beside its own global.
    files: ["sspp_mesa/explorer/static/solara/custom.js"],
    languageOptions: { sourceType: "script", globals: { solara: "writable" } },
  },
];
