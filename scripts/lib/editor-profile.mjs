import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Keeps welcome pages, chat and prompts out of the way. */
const quietSettings = {
  "chat.commandCenter.enabled": false,
  "chat.disableAIFeatures": true,
  "extensions.ignoreRecommendations": true,
  "git.openRepositoryInParentFolders": "never",
  // Otherwise any server that starts on this machine raises a notification.
  "remote.autoForwardPorts": false,
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
};

/**
 * Makes a profile apart from the user's own, and returns the flags that select it.
 * @param {string} profileDir
 * @param {Record<string, unknown>} [settings]
 */
export function createProfile(profileDir, settings) {
  const userDataDir = join(profileDir, "data");
  mkdirSync(join(userDataDir, "User"), { recursive: true });
  writeFileSync(
    join(userDataDir, "User", "settings.json"),
    JSON.stringify({ ...quietSettings, ...settings }, null, 2),
  );
  return ["--user-data-dir", userDataDir, "--extensions-dir", extensionsDir(profileDir)];
}

/** @param {string} profileDir */
export function extensionsDir(profileDir) {
  return join(profileDir, "extensions");
}
