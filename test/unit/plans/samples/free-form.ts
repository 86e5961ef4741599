import type { Sample } from "./sample";

/** Markdown that follows no tool. */
export const FREE_FORM = {
  "task headings with bold steps": {
    text: `# Rain gauge

**Goal:** Log the rain.

## Global Constraints

- No new packages

### Task 1: Read the gauge

**Files:**
- Create: \`gauge.py\`

**Step 1: Write a failing test**

\`\`\`md
### Task 9: No task
- [ ] No box
\`\`\`

### Task 2: Add up a month

**Depends on:** Task 1

**Step 1: Commit**
`,
    title: "Rain gauge",
    todos: ["open: Task 1: Read the gauge @1", "open: Task 2: Add up a month <0 @2"],
    constraints: ["No new packages"],
  },
  "task headings with ticked steps": {
    text: `# Raffle

## Chunk 1: Tickets

### Task 1: Number the tickets

**Files:**
- Create: \`ticket.ts\`

- [x] **Step 1: Test it**
- [x] **Step 2: Commit**

### Task 2: Draw a winner

- [x] **Step 1: Test it**

It expects that:
- nobody wins twice

- [ ] **Step 2: Commit**
`,
    title: "Raffle",
    todos: ["done: Task 1: Number the tickets @1", "open: Task 2: Draw a winner @2"],
  },
  tables: {
    text: `# Trail signs

## Phase 1: North loop

| # | Task | Priority | Status | Depends on |
|---|------|----------|--------|------------|
| 1 | Survey the posts | High | ✅ Done | - |
| 2 | Carve the arrows | P3 | 🚧 In progress | 1 |

## Status Legend

| Status | Description |
|--------|-------------|
| ✅ Done | Signed off |

## Implementation Order

1. **Phase 1** comes first
`,
    title: "Trail signs",
    todos: ["done P1: Survey the posts", "open P3: Carve the arrows <0"],
  },
  "numbered headings in Chinese": {
    text: `# 图书漂流计划

## 第一阶段：登记

### 1.1 扫描书号（已完成）
- 支持十位和十三位

### 1.2 打印标签
- 每页二十四张

## 验收标准
- 一本书只有一个标签

## 本期不做
- 逾期罚款
`,
    title: "图书漂流计划",
    todos: ["done: 1.1 扫描书号（已完成） @1", "open: 1.2 打印标签 @2"],
    constraints: ["Out of scope: 逾期罚款"],
  },
  "checkboxes and nothing else": {
    text: `- [ ] Quieten the fan
    - only above 30 degrees?
- [x] Label the fuses
`,
    title: null,
    todos: ["open: Quieten the fan", "done: Label the fuses"],
  },
  "a plain list": {
    text: `# Before the fair

- Borrow tables
  - six or more
- Do not park on the green
- Bake
`,
    title: "Before the fair",
    todos: ["open: Borrow tables", "open: Bake"],
    constraints: ["Do not park on the green"],
  },
  "prose and prohibitions": {
    text: `# Move the mailing list

**Do NOT write to the live list.**

## Step 1: Export the members

- with their join dates

## Step 2: Close the old form

## Phase 3 — Clean the addresses ✅ DONE

- Drop the bounces

## Phase 4: Website

Swap the sign-up box, then:

1. Tell the committee

**Change the admin password first**

## Won't do

- [ ] Merge with the youth list

## Risks

- Double posts
`,
    title: "Move the mailing list",
    todos: [
      "open: Step 1: Export the members @1",
      "open: Step 2: Close the old form <0 @2",
      "done: Phase 3 — Clean the addresses ✅ DONE @3",
      "open: Phase 4: Website @4",
    ],
    constraints: ["Do NOT write to the live list.", "Out of scope: Merge with the youth list"],
  },
} satisfies Record<string, Sample>;
