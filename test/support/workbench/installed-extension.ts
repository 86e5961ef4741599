import { createHash } from "node:crypto";
import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { installInCodeServer } from "../../../scripts/lib/code-server.mjs";
import { extensionsDir } from "../../../scripts/lib/editor-profile.mjs";
import { cacheDir } from "../../../scripts/lib/paths.mjs";

type Installation = Parameters<typeof installInCodeServer>[0];

/** Installing takes seconds, so each editor does it once for a VSIX, and later profiles get a copy. */
export async function provideExtension(version: string, installation: Installation) {
  const kept = join(cacheDir, "installed-extension", version);
  const stamp = join(
    kept,
    createHash("sha256").update(readFileSync(installation.vsix)).digest("hex"),
  );
  const [copy, own] = [kept, installation.profileDir].map(extensionsDir);
  if (existsSync(stamp)) return cpSync(copy, own, { recursive: true });
  await installInCodeServer(installation);
  rmSync(kept, { recursive: true, force: true });
  cpSync(own, copy, { recursive: true });
  writeFileSync(stamp, "");
}
