import type { Actor } from "../kernel/model";
import type { Operation, Receipt } from "../kernel/operations/operation";
import { hasLostTurn } from "../kernel/rules/recovery";
import type { Host } from "./host";
import { catchUp } from "./probes";

/** How every shell carries out an operation. A claim whose holder is gone never stands in its way. */
export async function perform<Result extends Receipt>(
  host: Host,
  actor: Actor,
  operation: Pick<Operation<never, Result>, "ruleFor">,
  input: unknown,
): Promise<Result> {
  const rule = operation.ruleFor(input);
  if (hasLostTurn(host.store.context())) await catchUp(host, actor);
  return host.store.commit(actor, rule);
}
