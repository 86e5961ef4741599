title: Migrate many files
summary: Make one change to many files, in batches that can run in parallel.

questions:
  - name: files
    ask: Which files? Give a glob, or several with commas.
    kind: files
    example: src/**/*.js
  - name: change
    ask: What should change in each?
    example: Replace require() with import
  - name: check
    ask: Which command must pass after each batch, and at the end?
    kind: command
    example: npm test

goal_name: migrate
objective: "Migrate ${{ files.glob }}: ${{ change }}"
branch: true
accept_commands: ${{ check }}
constraints:
  - Follow the notes, so that all batches are done alike. Note what the next batch should know.

todos:
  - for_each: files
    text: |
      Migrate batch ${{ batch.number }} of ${{ batch.count }}
      The files: ${{ batch }}
    scope: ${{ batch.scope }}
    check: ${{ check }}
