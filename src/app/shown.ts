import { withoutSecrets } from "../kernel/secrets";
import type { Session } from "./use-case";

/** A reply as its caller may see it. What an agent reads goes on to its vendor. */
export function shownTo<Reply>(session: Pick<Session, "actor" | "store">, reply: Reply): Reply {
  if (session.actor.kind !== "agent") return reply;
  try {
    return withoutSecrets(reply, session.store.context().machine);
  } catch {
    // With no readable journal, the reply has nothing that came from it.
    return reply;
  }
}
