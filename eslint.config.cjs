const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  { ignores: ["build/", "corpus/"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ["reports/assets/*.js"], languageOptions: { sourceType: "script", globals: globals.browser } },
];
