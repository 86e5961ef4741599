import { existsSync } from "node:fs";
import { findOnPath } from "./find-on-path.mjs";
import { run } from "./run.mjs";

const debianPackages = ["chromium", "fonts-noto-cjk", "fonts-noto-color-emoji"];

export function findChromium() {
  return (
    process.env.CHROMIUM_PATH ??
    findOnPath(["chromium", "chromium-browser", "google-chrome", "chrome"])
  );
}

/** Returns false if Chromium is missing and cannot be installed here. */
export function ensureChromium() {
  if (findChromium()) return true;
  if (process.getuid?.() !== 0 || !existsSync("/etc/debian_version")) return false;
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  run("apt-get", ["update", "-qq"], { env });
  run("apt-get", ["install", "-qq", "--no-install-recommends", ...debianPackages], { env });
  return true;
}
