// What the editor loads. Most of an activation is spent compiling code, so the rest is cached.

import { loadWithCodeCache } from "../machine/code-cache";
import type * as main from "./main";

/** Long enough for the first views to be drawn, whose code is then cached too. */
const SAVE_AFTER_MS = 5000;

export const activate: typeof main.activate = (context) => {
  const { exports, save } = loadWithCodeCache<typeof main>("extension-main.js", "extension");
  setTimeout(save, SAVE_AFTER_MS).unref();
  return exports.activate(context);
};
