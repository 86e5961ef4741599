import type { Sample } from "./sample";

const json = (value: unknown) => JSON.stringify(value, null, 2);

/** Tasks that are kept as JSON or as front matter. */
export const TRACKERS = {
  "Ralph's prd.json": {
    text: json({
      project: "Lido",
      description: "Book a lane",
      userStories: [
        { id: "US-001", title: "See the lanes", priority: 1, passes: true, notes: "" },
        {
          id: "US-002",
          title: "Cancel",
          acceptanceCriteria: ["Refunds"],
          priority: 7,
          passes: false,
        },
        { id: "US-003", title: "Book", description: "As a swimmer", priority: 2, passes: false },
      ],
    }),
    title: "Book a lane",
    todos: ["done: See the lanes @1", "open: Cancel @7", "open: Book @2"],
  },
  "Task Master": {
    text: json({
      master: {
        tasks: [
          { id: 1, title: "Map the orchard", status: "done", priority: "high", dependencies: [] },
          {
            ...{ id: 2, title: "Plan the pruning", status: "in-progress", priority: "low" },
            ...{ testStrategy: "Walk the rows", dependencies: [1] },
            subtasks: [
              { id: 1, title: "Apples", status: "review", dependencies: [] },
              { id: 2, title: "Pears", status: "pending", dependencies: [1] },
            ],
          },
          { id: 3, title: "Graft", status: "deferred", dependencies: ["2.2"] },
        ],
        metadata: { description: "Tasks for master context" },
      },
    }),
    title: null,
    todos: [
      "done P1: Map the orchard",
      "open P3: Plan the pruning <0,2,3",
      "open P3: Apples <0",
      "open P3: Pears <0,2",
      "deferred: Graft <3",
    ],
  },
  beads: {
    text: [
      { id: "bell-1", title: "Ring a peal", status: "open", priority: 0, issue_type: "epic" },
      { id: "bell-2", title: "Mend the rope", status: "closed", priority: 2 },
      { id: "bell-9", title: "A slip", status: "tombstone", priority: 2 },
      {
        ...{ id: "bell-3", title: "Practise", status: "blocked", priority: 4 },
        dependencies: [
          { issue_id: "bell-3", depends_on_id: "bell-2", type: "blocks" },
          { issue_id: "bell-3", depends_on_id: "bell-1", type: "parent-child" },
          { issue_id: "bell-3", depends_on_id: "bell-4", type: "related" },
        ],
      },
      { id: "bell-4", title: "Oil the frame", status: "in_progress", priority: 1 },
    ]
      .map((issue) => `${JSON.stringify(issue)}\n`)
      .join(""),
    title: null,
    todos: [
      "open P0: Ring a peal <2",
      "done P2: Mend the rope",
      "blocked P4: Practise <1",
      "open P1: Oil the frame",
    ],
  },
  "Backlog.md": {
    text: `---
id: TASK-4
title: Sort stamps by country
status: In Progress
assignee: @codex
dependencies: []
priority: high
---

## Acceptance Criteria
<!-- AC:BEGIN -->
- [x] #1 Old names are understood
<!-- AC:END -->

## Implementation Plan

1. List the countries
`,
    title: "Sort stamps by country",
    todos: ["open P1: Sort stamps by country"],
  },
} satisfies Record<string, Sample>;
