import { realpathSync } from "node:fs";
import { noteSave } from "../git/owner-saves";
import { watchFolderOf } from "../git/turn-records";
import type { LocalHost } from "../host/local-host";
import { CHECKOUT, type State, type Turn } from "../kernel/model";
import { pathWithin } from "../machine/paths";

/** A self-driven agent may itself be saving through the editor, so only launched turns count. */
export function turnsBesideOwner({ turns }: State): Turn[] {
  return [...turns.values()].filter(({ runner }) => runner !== null);
}

/** Keeps a file that the owner has just saved out of the changes of the turns that are running. */
export async function ownerHasSaved(
  { store, trees }: LocalHost,
  file: string,
  overwritten: Buffer | null,
): Promise<void> {
  const checkout = await trees.openWatched(CHECKOUT);
  const path = pathWithin(checkout.top, realpathSync(file));
  const folders = turnsBesideOwner(store.context().state).map((turn) =>
    watchFolderOf(checkout, turn),
  );
  if (path !== null) noteSave(checkout, folders, path, overwritten);
}
