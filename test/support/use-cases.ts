/** One request, as each shell spells it. The steps run in order, on one project for each shell. */
export interface Step {
  readonly useCase: string;
  readonly cli: string;
  readonly input: Record<string, unknown>;
  /** The palette's command and its argument. Without one, it is sent as the board's forms are. */
  readonly command?: readonly [name: string, target: object];
  /** The refusal's code, where it is refused. */
  readonly refused?: string;
  /** Where an agent fares differently from the owner: "ok", or a refusal's code. */
  readonly asAgent?: string;
  /** The keys that both results have, where one shell adds its own. */
  readonly compared?: readonly string[];
}

const step = (useCase: string, cli: string, input = {}, more: Partial<Step> = {}): Step => ({
  ...{ useCase, cli, input },
  ...more,
});
const via = (name: string, target = {}) => ({ command: [name, target] as const });
const [T1, T2, T3] = ["T1", "T2", "T3"].map((todo_id) => ({ todo_id }));
const PLAN = "../plan.md";

export const FILES = { [PLAN]: "# Ship\n\n- [ ] Port\n" };

/** The editor has no working folder, so it is given each path in full. */
export const PATH_KEYS = ["file", "output", "from"];

// biome-ignore format: a row for each step
export const STEPS: readonly Step[] = [
  step("addTodo", "todo add Port", { text: "Port" }, { refused: "not_connected" }),
  step("startAfresh", "connect --fresh", {}, { compared: [] }),
  step("connect", "connect"),
  step("addGoalFromPlan", `goal add --from ${PLAN}`, { from: PLAN }),
  step("findPlans", "goal plans"),
  step("addTodo", "todo add Test", { text: "Test" }, via("addTodo", { text: "Test" })),
  step("addTodo", "todo add ' '", { text: " " }, { ...via("addTodo", { text: " " }), refused: "invalid_input" }),
  step("replan", "replan --reason More --add Tell", { reason: "More", add: [{ text: "Tell" }] }),
  step("replan", "replan --reason Same", { reason: "Same" }, { refused: "replan_noop" }),
  step("tick", "tick"),
  step("showPacket", "review-packet", { voice: "cli" }),
  step("updateTodo", "todo update T3 --status deferred", { ...T3, status: "deferred" }, via("defer", T3)),
  step("reopenTodo", "todo reopen T3", T3, via("reopen", T3)),
  step("reopenTodo", "todo reopen T3", T3, { ...via("reopen", T3), refused: "todo_not_closed" }),
  step("moveTodo", "todo move T3 --before T2", { ...T3, before: "T2" }),
  step("claimTodo", "todo claim T1", T1, via("claim", T1)),
  step("claimTodo", "todo claim T9", { todo_id: "T9" }, { ...via("claim", { todo_id: "T9" }), refused: "unknown_todo" }),
  step("releaseTodo", "todo release T1", T1, via("release", T1)),
  step("releaseTodo", "todo release T1", T1, { ...via("release", T1), refused: "not_claimed" }),
  step("handOff", "handoff T2 --to cladue --note Yours", { ...T2, to: "cladue", note: "Yours" }, via("handOff", { ...T2, to: "cladue", note: "Yours" })),
  step("completeTodo", "todo complete T1 --evidence Done", { ...T1, evidence: "Done" }, via("complete", { ...T1, text: "Done" })),
  step("completeTodo", "todo complete T1 --evidence Done", { ...T1, evidence: "Done" }, { ...via("complete", { ...T1, text: "Done" }), refused: "todo_closed" }),
  step("addNote", "note Careful", { text: "Careful" }, via("sendNote", { text: "Careful" })),
  step("removeNote", "note --remove N1", { note_id: "N1" }, via("editNote", { note_id: "N1", text: "" })),
  step("addClaimedEvidence", "evidence add Seen", { text: "Seen" }),
  step("addMonitor", "monitor add news --every 5m --prompt Any?", { name: "news", every: "5m", prompt: "Any?" }, { asAgent: "owner_only" }),
  step("removeMonitor", "monitor remove M1", { monitor_id: "M1" }, via("removeMonitor", { monitor_id: "M1" })),
  step("restoreMonitor", "monitor restore M1", { monitor_id: "M1" }, { asAgent: "owner_only" }),
  step("removeMonitor", "monitor remove M2", { monitor_id: "M2" }),
  step("askOwner", "gate open Which? --option A --option B", { question: "Which?", options: ["A", "B"] }),
  step("approveGate", "gate approve G1 --choice C", {}, { ...via("approve", { gate_id: "G1", choice: "C", reviewed: true }), refused: "unknown_choice" }),
  step("approveGate", "gate approve G1 --choice 2", {}, via("approve", { gate_id: "G1", choice: "2", reviewed: true })),
  step("askOwner", "gate open Push? --action 'echo no; exit 1'", { question: "Push?", action: "echo no; exit 1" }),
  step("approveGate", "gate approve G2", {}, { ...via("approve", { gate_id: "G2", reviewed: true }), refused: "action_failed" }),
  step("rejectGate", "gate reject G3", { gate_id: "G3" }),
  step("acceptDoubt", "doubt accept D1", { doubt_id: "D1" }, { refused: "unknown_doubt" }),
  step("sendBackDoubt", "doubt send-back D1", { doubt_id: "D1" }, { refused: "unknown_doubt" }),
  step("passWork", "review pass T3", T3, { refused: "todo_not_runnable", asAgent: "not_your_turn" }),
  step("returnWork", "review return T3", T3, { refused: "invalid_input" }),
  step("supersedeTodo", "todo supersede T3 Announce", { ...T3, text: ["Announce"] }),
  step("cancelTodo", "todo cancel T4", {}, via("cancel", { todo_id: "T4" })),
  step("editGoal", "goal edit --web-tools on --stall-turns 4", { web_tools: true, stall_turns: 4 }),
  step("editGoal", "goal edit --turn-timeout soon", { turn_timeout: "soon" }, { refused: "invalid_input" }),
  step("setQuota", "quota set --turns 9", { turns: 9 }),
  step("setMetric", "goal metric --target 1", { target: 1 }, { refused: "no_branch" }),
  step("askToMerge", "goal merge", {}, { ...via("mergeGoal"), refused: "no_branch" }),
  step("openPull", "pr open 1", { issue: "1" }, { refused: "no_branch" }),
  step("updatePull", "pr update 1", { issue: "1" }, { refused: "no_branch" }),
  step("commitWork", "goal commit", {}, { ...via("commitWork"), refused: "no_changes" }),
  step("putOnBranch", "goal branch --from head", {}, { ...via("useOwnBranch", { choice: "head" }), compared: ["goal_id", "branch"] }),
  step("includeFiles", "goal include a.txt", { paths: ["a.txt"] }, { ...via("includeFile", { text: "a.txt" }), refused: "invalid_input" }),
  step("revertTurn", "turn revert R1 --yes", {}, { ...via("revertTurn", { turn_id: "R1", reviewed: true }), refused: "unknown_turn" }),
  step("pauseGoal", "goal pause", {}, via("pause")),
  step("resumeGoal", "goal resume", {}, via("resume")),
  step("allowCommand", "allow 'npm test' --prefix", { command: "npm test", prefix: true }),
  step("setReserve", "quota reserve --week 30%", { week: 30 }),
  step("resumeHarness", "harness resume codex", { harness: "codex" }),
  step("dismissAlerts", "alert dismiss A7", {}, { ...via("dismissAlert", { alert_id: "A7" }), refused: "unknown_alert" }),
  step("stop", "stop"),
  step("defineAgent", "agent add crew --command ./crew", { name: "crew", command: "./crew" }),
  step("removeAgent", "agent remove crew", { name: "crew" }),
  step("setUpAgent", "workflow-skills --harness pi --install", { harnesses: ["pi"] }, { compared: ["message", "applied", "files"] }),
  step("notify", "notify true", {}, via("setNotifyCommand", { text: "true" })),
  step("notify", "notify --digest-at 7:30am", { digest_at: "7:30am" }),
  step("notify", "notify --no-digest-at", { digest_at: null }),
  step("notify", "notify --approvals on", { approvals: true }, { refused: "invalid_input" }),
  step("notify", "notify --test", {}, via("testNotifyCommand")),
  step("exportGoal", "goal export"),
  step("exportGoal", "goal export .loopx/journal.jsonl --force", { file: ".loopx/journal.jsonl", force: true }, { refused: "would_overwrite" }),
  step("report", "report ../report.md", { output: "../report.md" }),
  step("backUp", "backup-state ../backup.jsonl", { output: "../backup.jsonl" }),
  step("restore", "restore-state ../backup.jsonl", { file: "../backup.jsonl" }, { refused: "would_overwrite" }),
  step("importPython", "import", {}, { refused: "nothing_to_import" }),
  step("shareWorkspace", "team create shop --name shop --yes", { url: "shop", name: "shop" }, { refused: "invalid_input" }),
  step("joinWorkspace", "team join shop --name shop", { url: "shop", name: "shop" }, { refused: "invalid_input" }),
  step("leaveTeam", "team leave", {}, { refused: "not_shared" }),
  step("restoreServer", "team restore", {}, { refused: "not_shared" }),
  step("takeGoal", "goal take", {}, { refused: "not_shared" }),
  step("offerGoal", "goal offer", {}, { refused: "not_shared" }),
  step("doctor", "doctor", {}, { ...via("doctor"), compared: ["healthy", "repair"] }),
  step("archiveGoal", "goal archive", {}, via("archiveGoal")),
  step("unarchiveGoal", "goal unarchive ship", {}, via("unarchiveGoal", { goal_id: "ship" })),
  step("addGoal", "goal add Rest", {}, via("newGoal", { text: "Rest" })),
];
