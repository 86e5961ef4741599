import { Refusal } from "../kernel/refusal";
import { takeSteering } from "../kernel/rules/steering";
import { turnsOf } from "../kernel/state";
import { shownTo } from "./shown";
import type { Session } from "./use-case";

/**
 * Makes an agent's call, and adds to its reply what the owner has said or changed since its last.
 * A refusal carries that in its message.
 */
export async function withSteering<Result>(
  session: Pick<Session, "actor" | "store">,
  call: () => Result | Promise<Result>,
): Promise<{ result: Result; fromOwner: string[] }> {
  try {
    const result = await call();
    return { result, fromOwner: await untold(session) };
  } catch (error) {
    const fromOwner = error instanceof Refusal ? await untold(session) : [];
    const { code, message, next, facts } = Refusal.from(error);
    const whole = shownTo(session, [message, ...steeringLines(fromOwner)].join("\n"));
    throw whole === message ? error : new Refusal(code, whole, next, facts);
  }
}

export function steeringKey(fromOwner: readonly string[]): { from_owner?: string } {
  return fromOwner.length > 0 ? { from_owner: steeringLines(fromOwner).join("\n") } : {};
}

export function steeringLines(fromOwner: readonly string[]): string[] {
  const heading = "From the owner, since your turn began. Act on it before you end your turn:";
  return fromOwner.length > 0 ? [heading, ...fromOwner.map((text) => `- ${text}`)] : [];
}

async function untold(session: Pick<Session, "actor" | "store">): Promise<string[]> {
  try {
    if (session.actor.kind !== "agent") return [];
    const { actor, store } = session;
    const isSteered = turnsOf(store.context().state, actor).some(
      ({ steering }) => steering?.length,
    );
    return isSteered ? await store.commit(actor, takeSteering) : [];
  } catch {
    // With no readable journal there is nothing to tell, and the call's own reply must get through.
    return [];
  }
}
