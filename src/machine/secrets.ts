import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { isGenerated } from "../kernel/generated";
import type { KnownSecret } from "../kernel/model";
import { secretsAmong, type Variable } from "../kernel/secret-values";

const ENV_FILE = /^\.env|\.env$/;
/** These are committed to show the names, so their values are no secrets. */
const TEMPLATE = /[._-](?:example|sample|template|dist|defaults?)(?:\.|$)/;
const MAX_FILE_BYTES = 2 ** 20;
/** The shallowest come first. */
const MAX_FOLDERS = 5000;
/** The values in a test's fixtures are made up, and masking them would garble its output. */
const PASSED_OVER = /^(?:\.git|\.loopx|node_modules|_*fixtures_*|testdata)$/;
const SEARCH_AGAIN_MS = 10_000;

const searches = new Map<string, { readonly at: number; readonly files: readonly string[] }>();

/** Also matches a line that is commented out, since an old key may still work. */
const ASSIGNMENT =
  /^[#\t ]*(?:export[\t ]+)?([A-Za-z_][\w.-]*)[\t ]*(?:=|: )[\t ]*(?:(["'`])((?:\\\2|(?!\2)[\s\S])*)\2(?=[\t ;]*(?:#|$))|(.*))/gm;

/** The secrets in a project's `.env` files and in this process's environment, as they are now. */
export function knownSecrets(root: string): KnownSecret[] {
  const fromFiles = envFilesOf(root).flatMap((path) => variablesIn(textOf(path)));
  const fromEnvironment = Object.entries(process.env).map(
    ([name, value = ""]): Variable => [name, value],
  );
  return secretsAmong(fromFiles, fromEnvironment);
}

/** Shells, Docker and the dotenv libraries disagree on `#` and escapes, so each reading is given. */
export function variablesIn(text: string): Variable[] {
  const assignments = [...text.replace(/\r\n?/g, "\n").matchAll(ASSIGNMENT)];
  return assignments.flatMap(([, name = "", , quoted, bare = ""]) => {
    const readings =
      quoted === undefined
        ? [bare.replace(/\s#.*/, ""), bare.replace(/#.*/, "")]
        : [quoted, quoted.replaceAll("\\n", "\n").replace(/\\(["'$\\])/g, "$1")];
    return [...new Set(readings.map((value) => value.trim()))].map(
      (value): Variable => [name, value],
    );
  });
}

function envFilesIn(root: string, maxFolders: number): string[] {
  const files: string[] = [];
  const folders = [""];
  for (const folder of folders) {
    // `build/web/` may be source, but further down such a folder has only what tools have made.
    const entersSubfolders = !isGenerated(folder) || folder.split("/").length <= 2;
    const entries = readable(() => readdirSync(`${root}/${folder}`, { withFileTypes: true }), []);
    for (const entry of entries) {
      const { name } = entry;
      if (ENV_FILE.test(name) && !TEMPLATE.test(name)) files.push(join(root, folder, name));
      const isWanted = entersSubfolders && entry.isDirectory() && !PASSED_OVER.test(name);
      if (isWanted && folders.length < maxFolders) folders.push(`${folder}${name}/`);
    }
  }
  return files;
}

/** The root is always looked at afresh. Below it that is too slow to do for every commit. */
function envFilesOf(root: string): string[] {
  let search = searches.get(root);
  if (!search || Date.now() - search.at > SEARCH_AGAIN_MS) {
    search = { at: Date.now(), files: envFilesIn(root, MAX_FOLDERS) };
    searches.set(root, search);
  }
  return [...new Set([...envFilesIn(root, 1), ...search.files])];
}

/** `.env` may also be a virtual environment, or a password manager's pipe. */
function textOf(path: string): string {
  return readable(() => {
    const stats = statSync(path);
    const isText = stats.isFile() && stats.size <= MAX_FILE_BYTES;
    return isText ? new TextDecoder().decode(readFileSync(path)) : "";
  }, "");
}

/** What LoopX cannot read, its agents cannot print either. */
function readable<T>(read: () => T, nothing: T): T {
  try {
    return read();
  } catch {
    return nothing;
  }
}
