// Bundles the page into ../dist, which the Go package embeds. With --check it only compares.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { build } from "esbuild";

const root = import.meta.dirname;
const dist = join(root, "../dist");

const { outputFiles, metafile } = await build({
  absWorkingDir: root,
  entryPoints: ["src/main.tsx", "src/styles/style.css", "src/icon.svg"],
  loader: { ".svg": "copy" },
  outdir: join(dist, "assets"),
  entryNames: "[name]-[hash]",
  chunkNames: "[name]-[hash]",
  banner: { js: "/*! Licences of the bundled libraries: ../licenses.txt */" },
  legalComments: "none",
  target: ["chrome126", "firefox126", "safari18"],
  format: "esm",
  charset: "utf8",
  bundle: true,
  splitting: true,
  // esbuild makes a file for each set of lazy parts that share code. If all share the shell, the first load is one file.
  inject: ["src/shell.tsx"],
  minify: true,
  metafile: true,
  write: false,
});

/** The page's HTML, with each source path replaced by its hashed bundle. */
function page() {
  let html = readFileSync(join(root, "src/index.html"), "utf8");
  for (const [path, { entryPoint, inputs, imports }] of Object.entries(metafile.outputs)) {
    html = html.replace(`"${entryPoint ?? Object.keys(inputs)[0]}"`, `"assets/${basename(path)}"`);
    if (entryPoint !== "src/main.tsx") continue;
    for (const shared of imports.filter(({ kind }) => kind === "import-statement")) {
      html = html.replace("</head>", `  <link rel="modulepreload" href="assets/${basename(shared.path)}">\n  </head>`);
    }
  }
  return html;
}

/** The licence text of every library that the bundle draws on. */
function licenses() {
  const folders = Object.keys(metafile.inputs).flatMap(
    (path) => path.match(/.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? [],
  );
  const notices = [...new Set(folders)].sort().map((folder) => {
    const { name, version } = JSON.parse(readFileSync(join(root, folder, "package.json"), "utf8"));
    const files = readdirSync(join(root, folder)).filter((file) => /^licen[cs]e/i.test(file));
    if (files.length === 0) throw new Error(`${name} has no licence file`);
    const texts = files.sort().map((file) => readFileSync(join(root, folder, file), "utf8").trim());
    return `==== ${name} ${version} ====\n\n${texts.join("\n\n")}\n`;
  });
  return notices.join("\n");
}

const files = new Map([
  ["index.html", page()],
  ["licenses.txt", licenses()],
]);
for (const { path, text } of outputFiles) files.set(relative(dist, path), text);

if (process.argv.includes("--check")) {
  const committed = new Map(
    readdirSync(dist, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name))
      .map((path) => [relative(dist, path), readFileSync(path, "utf8")]),
  );
  const names = new Set([...files.keys(), ...committed.keys()]);
  const stale = [...names].filter((name) => files.get(name) !== committed.get(name));
  if (stale.length > 0) {
    console.error(`The bundle is out of date (${stale.join(", ")}). Run "npm run build" and commit the result.`);
    process.exit(1);
  }
} else {
  rmSync(dist, { recursive: true, force: true });
  for (const [name, text] of files) {
    mkdirSync(dirname(join(dist, name)), { recursive: true });
    writeFileSync(join(dist, name), text);
  }
}
