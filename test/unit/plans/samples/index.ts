import { FREE_FORM } from "./free-form";
import { PLANNING_TOOLS } from "./planning-tools";
import { TRACKERS } from "./trackers";

export const SAMPLES = { ...PLANNING_TOOLS, ...TRACKERS, ...FREE_FORM };
