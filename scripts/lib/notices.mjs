// The licences of the bundled packages require their texts to travel with every copy.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { rootDir } from "./paths.mjs";

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const LICENCE_FILE = /^(licen[cs]e|copying|notice)/i;
const LICENCE_IN_README = /^#+ licen[cs]e\s+([\s\S]*copyright[\s\S]*)/im;

/** @param {import("esbuild").Metafile[]} metafiles */
export function thirdPartyNotices(metafiles) {
  const folders = metafiles
    .flatMap(({ outputs }) => Object.values(outputs))
    .flatMap(({ inputs }) => Object.entries(inputs))
    .filter(([, { bytesInOutput }]) => bytesInOutput > 0)
    .flatMap(([path]) => PACKAGE_FOLDER.exec(path)?.[0] ?? []);
  const notices = [...new Set(folders)].sort().map(noticeOf);
  const preface = "LoopX includes parts of these packages, minified, under their own licences.";
  return `${[preface, ...notices].join(`\n\n${"=".repeat(80)}\n\n`)}\n`;
}

function noticeOf(folder) {
  const read = (name) => readFileSync(join(rootDir, folder, name), "utf8").trim();
  const { name, version, license } = JSON.parse(read("package.json"));
  const files = readdirSync(join(rootDir, folder)).filter((file) => LICENCE_FILE.test(file));
  const text = files.map(read).join("\n\n") || LICENCE_IN_README.exec(read("README.md"))?.[1];
  if (!text) throw new Error(`${name} is bundled, but has no licence text to ship with it.`);
  return `${name} ${version} (${license})\n\n${text}`;
}
