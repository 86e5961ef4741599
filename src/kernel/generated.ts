// The one list of what tools make and can make again. docs/changes.md links to it.

/** Dependencies, build output and caches, by the folder's name. */
export const GENERATED_FOLDERS: readonly string[] = `
  node_modules bower_components .pnpm-store .yarn vendor Pods deps
  .venv venv site-packages .tox .nox .eggs .bundle .terraform
  dist build _build .build out target bin obj generated DerivedData _site
  .next .nuxt .output .svelte-kit .astro .angular .docusaurus .expo
  .gradle .dart_tool .stack-work dist-newstyle zig-out
  __pycache__ .turbo .nx .vite .direnv .vscode-test .idea .vs .hypothesis
  coverage htmlcov .nyc_output test-results playwright-report`
  .trim()
  .split(/\s+/);

const GENERATED_FOLDER_NAME = /cache$|\.egg-info$|^cmake-build-/;

const GENERATED_FILE_NAME =
  /\.(py[co]|o|obj|a|so|dylib|dll|exe|class|jar|whl|vsix|wasm|gcda|gcno|map|tsbuildinfo|log|pid|tmp|sw[op])$|^(\.DS_Store|\.eslintcache|\.coverage|Thumbs\.db)$/;

/** Names of output that people also give to folders of their own work and results. */
const MAYBE_OWNERS_FOLDER = /(^|\/)(build|out|bin|generated|vendor|deps)\/$/;

const folderNames = new Set(GENERATED_FOLDERS);

/**
 * Whether a path is, or lies in, something that tools make. A folder ends in a slash. It goes by
 * names alone, and `build/` may be source, so it holds only for what git ignores or does not track.
 */
export function isGenerated(path: string): boolean {
  return generatedPartOf(path) !== null;
}

/** The path up to its first such folder, or all of it for such a file. */
export function generatedPartOf(path: string): string | null {
  const folders = path.split("/");
  const file = folders.pop() ?? "";
  const at = folders.findIndex((name) => folderNames.has(name) || GENERATED_FOLDER_NAME.test(name));
  if (at !== -1) return `${folders.slice(0, at + 1).join("/")}/`;
  return GENERATED_FILE_NAME.test(file) ? path : null;
}

/** Whether a path counts as generated only for a folder whose name leaves that in doubt. */
export function isInDoubtfulFolder(path: string): boolean {
  return MAYBE_OWNERS_FOLDER.test(generatedPartOf(path) ?? "");
}
