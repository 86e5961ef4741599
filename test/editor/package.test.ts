import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { expect, test } from "vitest";
import { isRepositoryAddress } from "../../scripts/lib/listing.mjs";
import { rootDir, vsixPath } from "../../scripts/lib/paths.mjs";
import { useProject } from "../support/project";

const { readZip } = createRequire(`${rootDir}/`)("@vscode/vsce/out/zip");

async function contentsOf(vsix: string) {
  const files: Map<string, Buffer> = await readZip(vsix, () => true);
  const read = (name: string) => String(files.get(`extension/${name}`));
  const links = [...(read("readme.md") + read("changelog.md")).matchAll(/\]\(([^)]*)\)/g)];
  const manifest = JSON.parse(read("package.json"));
  return { files: [...files.keys()], manifest, links: links.map(([, address]) => address), read };
}

/** vsce applies the Marketplace's rules as it packages. These are the ones that Open VSX adds. */
function expectOpenVsxToAccept(vsix: string, manifest) {
  const { publisher, name, displayName, description, license, categories, keywords } = manifest;
  const urls = [manifest.homepage, manifest.repository?.url, manifest.bugs?.url].filter(Boolean);
  for (const id of [publisher, name]) expect(id).toMatch(/^[\w+$~-]{1,255}$/);
  for (const text of [displayName, license, ...categories, ...keywords, ...urls])
    expect(text).toMatch(/^[^\p{C}\p{Zl}\p{Zp}]{1,255}$/u);
  expect(description).toMatch(/^[^\p{C}\p{Zl}\p{Zp}]{1,2048}$/u);
  expect(urls.filter((url) => !URL.canParse(url))).toEqual([]);
  // It takes an archive for malicious if an entry has an extra field.
  const zip = readFileSync(vsix);
  const end = zip.length - 22;
  let entry = zip.readUInt32LE(end + 16);
  while (entry < end) {
    const [nameBytes, extraBytes] = [28, 30].map((field) => zip.readUInt16LE(entry + field));
    expect(extraBytes).toBe(0);
    entry += 46 + nameBytes;
  }
}

test("the VSIX has what its manifest names, no source, and no link that leads nowhere", async () => {
  const { files, manifest, links } = await contentsOf(vsixPath);
  const named = JSON.stringify(manifest).match(/(?<="(\.\/)?)(dist|media|syntaxes)\/[^"]+/g);
  expect(files).toEqual(
    expect.arrayContaining(named.map((path) => `extension/${path}`.toLowerCase())),
  );
  expect(files).toContain("extension/license.txt");
  expect(
    files.filter((file) => /^extension\/(src|test|scripts|\.|dist\/code-cache)/.test(file)),
  ).toEqual([]);
  expect(links.filter((address) => !/^(https:|#)/.test(address))).toEqual([]);
  expect(manifest.repository).toBeUndefined();
  expectOpenVsxToAccept(vsixPath, manifest);
});

test("the VSIX has the licence of each package that is bundled in it", async () => {
  const notices = (await contentsOf(vsixPath)).read("dist/third-party-notices.txt").split(/^=+$/m);
  const noticeOf = (name: string) => notices.find((text) => text.startsWith(`\n\n${name} `));
  // One from each kind of bundle, and one whose licence is only in its README.
  for (const name of ["commander", "preact", "pg", "yaml", "pgpass"])
    expect(noticeOf(name), name).toMatch(/Copyright.*Permission/s);
  expect(noticeOf("@vscode/codicons")).toContain("Attribution 4.0 International");
  expect(noticeOf("esbuild")).toBeUndefined();
});

test.each([
  ["https://github.com/example/loopx/", true],
  ["https://gitlab.com/example/tools/loopx.git", true],
  ["https://github.com/example/loopx/tree/main", false],
  ["https://github.com/example/loopx?tab=readme-ov-file", false],
  ["https://gitlab.com/example/loopx/-/tree/main", false],
  ["git@github.com:example/loopx.git", false],
])("whether links can be made from %s is %s", (address, expected) => {
  expect(isRepositoryAddress(address)).toBe(expected);
});

test("with a repository, its links and its picture point there", async () => {
  const home = "https://github.com/example/loopx";
  const { path, env } = useProject({ git: "none" });
  const flags = ["--no-build", "--out", path("a.vsix"), "--repository", `${home}.git`];
  execFileSync(process.execPath, ["scripts/package.mjs", ...flags], { cwd: rootDir, env });
  const { manifest, links } = await contentsOf(path("a.vsix"));
  expect(manifest).toMatchObject({ repository: { url: `${home}.git` }, homepage: home });
  expect(links).toContain(`${home}/raw/HEAD/docs/images/overview-dark.png`);
  expect(links).toContain(`${home}/blob/HEAD/LICENSE`);
  expectOpenVsxToAccept(path("a.vsix"), manifest);
});
