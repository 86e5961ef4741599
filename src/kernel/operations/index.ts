export { askToMerge } from "./branch";
export { claimTodo, completeTodo, handOff, releaseTodo } from "./claims";
export { allowCommand, dismissAlerts, resumeHarness, stop } from "./control";
export { approveGate, askOwner, rejectGate } from "./gates";
export { addGoal, editGoal, pauseGoal, resumeGoal, setQuota } from "./goals";
export { addMonitor, removeMonitor } from "./monitors";
export { addNote, removeNote } from "./notes";
export { addClaimedEvidence, replan } from "./replan";
export { addTodo, cancelTodo, moveTodo, reopenTodo, supersedeTodo, updateTodo } from "./todos";
