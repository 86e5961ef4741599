import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { runExtensionHostSuite } from "../support/extension-host";
import { useProject } from "../support/project";

test("the commands work for a program, inside the extension host", async () => {
  const { root, env } = useProject();
  const suite = fileURLToPath(new URL("commands.suite.ts", import.meta.url));
  const { failed } = await runExtensionHostSuite({ suite, folder: root, env });
  expect(failed).toEqual([]);
});
