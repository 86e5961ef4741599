title: Fix an issue
summary: Reproduce a GitHub issue, fix it, and get its pull request merged.

questions:
  - name: issue
    ask: Which issue? Give its number or URL.
    kind: issue
    example: "42"
  - name: check
    ask: Which command runs the tests? Without one, only the pull request's checks judge the fix.
    kind: command
    example: npm test
    optional: true
  - name: every
    ask: How often should LoopX ask GitHub about the pull request?
    kind: duration
    default: 2m

goal_name: issue ${{ issue.number }}
objective: "Fix issue #${{ issue.number }}: ${{ issue.title }}"
branch: true
pushes: true
accept_commands:
  - loopx pr status ${{ issue }} --merged
evidence:
  - |
    The issue, ${{ issue }}, says:
    ${{ issue.body }}
constraints:
  - LoopX asks the owner to push after each round of todos, and watches the pull request itself.
  - Answer a failed check or a review with todos. If nothing needs doing, replan and keep the monitor.
  - >-
    For a conflict or someone else's push, add a todo to finish the merge, and block that with a gate
    whose action is `loopx pr update ${{ issue }}`. It begins one merge, and marks any conflict.

# Every round of review ends with the pull request still unmerged.
limits:
  max_exhausted_plans: 10

todos:
  - name: reproduce
    text: >-
      Reproduce issue #${{ issue.number }} with a test that fails because of it. Do not fix it yet.
    check: ${{ check }}
    must_fail: true
    protects: ${{ check.files }}
  - text: >-
      Fix issue #${{ issue.number }} at its cause, so that the new test passes.
    after: reproduce
    must_change: true
    check: ${{ check }}
  - text: Push the branch, and open its pull request unless one is open.
    action: git push --set-upstream origin HEAD && loopx pr open ${{ issue }}
    repeats: true

monitors:
  - name: Checks, reviews and conflicts
    command: loopx pr problems ${{ issue }}
    every: ${{ every }}
    when: new
    reactions: replan
    for: 90d
  - name: The pull request
    command: loopx pr status ${{ issue }}
    every: ${{ every }}
    reactions: notify
    for: 90d
