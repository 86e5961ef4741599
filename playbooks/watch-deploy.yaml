title: Watch a deploy
summary: Poll a number, and notify you when it crosses a threshold. No agent runs.

questions:
  - name: command
    ask: Which command prints the number, as its last line?
    kind: command
    example: ./denied-share.sh
  - name: threshold
    ask: Past which number should LoopX notify you?
    kind: number
    example: 2%
  - name: duration
    ask: For how long?
    kind: duration
    example: 48h
  - name: every
    ask: How often?
    kind: duration
    default: 5m
  - name: when
    ask: On which side of the threshold is the trouble?
    choices: [above, below]
    default: above

goal_name: watch deploy
objective: Watch the deploy for ${{ duration }}, and notify ${{ when }} ${{ threshold }}
agents: false

monitors:
  - name: The deploy
    command: ${{ command }}
    every: ${{ every }}
    when: ${{ when }}:${{ threshold }}
    reactions: notify
    for: ${{ duration }}
