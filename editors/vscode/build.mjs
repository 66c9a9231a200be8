import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const shared = { bundle: true, minify: true, metafile: true, legalComments: "none" };
const builds = await Promise.all([
  build({
    ...shared,
    entryPoints: ["src/host/extension.ts"],
    outdir: "dist",
    platform: "node",
    external: ["vscode"],
  }),
  build({
    ...shared,
    entryPoints: ["src/webview/main.tsx"],
    outdir: "dist/webview",
    loader: { ".ttf": "file" },
  }),
]);

const inputs = builds.flatMap((result) => Object.keys(result.metafile.inputs));
const bundled = new Set(inputs.flatMap((path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
const notices = ["../..", ...bundled].flatMap((folder) =>
  readdirSync(folder)
    .filter((name) => /^licen[cs]e/i.test(name))
    .map(
      (name) =>
        `# ${folder === "../.." ? "oar-ls" : folder.split("node_modules/").pop()}\n\n${readFileSync(`${folder}/${name}`, "utf8")}`,
    ),
);
writeFileSync("dist/NOTICES.txt", notices.join("\n\n"));
