// For the scripts that adapters hand to a vendor's program. It borrows the extension's packages.
import { createRequire } from "node:module";

const require = createRequire(new URL("../editors/vscode/", import.meta.url));
const node = Object.fromEntries(Object.getOwnPropertyNames(globalThis).map((name) => [name, "readonly"]));

export default [
  ...require("typescript-eslint").configs.recommended,
  {
    languageOptions: { globals: node },
    rules: { "no-undef": "error", "no-unreachable": "error", eqeqeq: ["error", "smart"] },
  },
  {
    files: ["**/*.cjs"],
    languageOptions: { sourceType: "commonjs" },
    rules: { "@typescript-eslint/no-require-imports": "off" },
  },
];
