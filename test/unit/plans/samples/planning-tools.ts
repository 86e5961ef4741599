import type { Sample } from "./sample";

/** Markdown as planning tools and agents write it. */
export const PLANNING_TOOLS = {
  "Spec Kit": {
    text: `---
description: "Task list"
---

# Tasks: Ferry tickets

**Prerequisites**: plan.md

## Format: \`[ID] [P?] [Story] Description\`

- **[P]**: can run beside its neighbours

## Phase 1: Setup

- [X] T001 Make the fares package
- [ ] T002 [P] Add the route table
- [ ] T003 [P] Add the fare table

**Checkpoint**: the tables exist

## Phase 2: User Story 1 - Buy a ticket (Priority: P1) 🎯 MVP

### Tests for User Story 1 (OPTIONAL - only if tests requested)

- [ ] T004 [P] [US1] Test a return fare

### Implementation for User Story 1

- [ ] T005 [US1] Sell a ticket (depends on T002-T003, T004)

## Dependencies & Execution Order

### User Story 1 (P1)

- Starts after the setup

## Implementation Strategy

1. Sell singles first

## Task Checklist

- [ ] Each task names a file
`,
    title: "Tasks: Ferry tickets",
    todos: [
      "done: T001 Make the fares package @1",
      "open: T002 Add the route table @2",
      "open: T003 Add the fare table @2",
      "open P1: T004 [US1] Test a return fare @3",
      "open P1: T005 [US1] Sell a ticket (depends on T002-T003, T004) <1,2,3 @4",
    ],
  },
  Kiro: {
    text: `# Implementation Plan

- [x] 1. Model a tide table


  - Store highs and lows
  - _Requirements: 1.1_

- [ ] 2. Warn of a spring tide
  - [-] 2.1 Find the next one
    - Look 14 days ahead
    - _Requirements: 2.1_
  - [ ]* 2.2 Test the leap year
    - _Requirements: 2.2_
`,
    title: "Implementation Plan",
    todos: [
      "done: 1. Model a tide table @1",
      "open: 2. Warn of a spring tide <2 @2",
      "open: 2.1 Find the next one @3",
      "deferred: 2.2 Test the leap year @4",
    ],
  },
  OpenSpec: {
    text: `## 1. Parser

- [x] 1.1 Read knitting charts
- [ ] 1.2 Read cables

## 2. Validation

- [ ] 2.1 Compare with the printed chart
`,
    title: null,
    todos: [
      "done: 1.1 Read knitting charts @1",
      "open: 1.2 Read cables @2",
      "open: 2.1 Compare with the printed chart @3",
    ],
  },
  Cursor: {
    text: `---
name: Choir rota
overview: Fill each service.
todos:
  - id: voices
    content: Count the voices
    status: completed
  - id: robes
    content: Order robes
    status: cancelled
  - id: fill
    content: Fill the gaps: tenors first
    status: in_progress
    dependencies:
      - voices
      - robes
---

## Steps

1. Ask who is away

Never email the whole choir.
`,
    title: "Choir rota",
    todos: [
      "done: Count the voices",
      "cancelled: Order robes",
      "open: Fill the gaps: tenors first <0",
    ],
    constraints: ["Never email the whole choir."],
  },
  "Claude Code, in sessions": {
    text: `# Compost log

## Context

- Three bins

## Technical Architecture

- One page

## Sessions

### Session 1 — Record a turning
- Date and bin

### Session 2 — Chart the heat
- One line a bin

## Design Principles

1. **Muddy fingers** need big buttons

## Future Ideas

- Worm counts
`,
    title: "Compost log",
    todos: ["open: Session 1 — Record a turning @1", "open: Session 2 — Chart the heat @2"],
  },
  "Claude Code, in numbered changes": {
    text: `# Retry failed uploads

## Context

1. Uploads drop on the train

## Changes

### 1. \`src/upload.ts\`

- Retry three times

### 2. Tests

- Cut the line halfway

## Files to modify

- src/upload.ts

## Verification

### Steps

1. Upload with the cable out
`,
    title: "Retry failed uploads",
    todos: ["open: 1. `src/upload.ts` @1", "open: 2. Tests @2"],
  },
  "an ExecPlan": {
    text: `# Lend out the canoes

## Purpose / Big Picture

Members book without phoning.

## Progress

- [x] (2026-05-01 08:00Z) Listed the canoes.
- [ ] Take a deposit.

## Decision Log

- Decision: half days only.
  Rationale: tides.

## Plan of Work

### Milestone 1: Listing

Start with the shed.

## Concrete Steps

1. Run this:

    # from the root
    make seed
`,
    title: "Lend out the canoes",
    todos: ["done: (2026-05-01 08:00Z) Listed the canoes. @1", "open: Take a deposit. @2"],
  },
  "Ralph's fix_plan.md": {
    text: `# Fix plan

## High Priority
- [ ] Weigh a parcel
- [ ] Print postage

## Low Priority
- [ ] Track a parcel

## Optional
- [ ] Gift wrap

## Completed
- [x] Weigh a parcel
- [x] Install the scales

## Backlog
- Pigeons
`,
    title: "Fix plan",
    todos: [
      "done P1: Weigh a parcel",
      "open P1: Print postage",
      "open P3: Track a parcel",
      "deferred: Gift wrap",
      "done: Install the scales",
    ],
  },
} satisfies Record<string, Sample>;
