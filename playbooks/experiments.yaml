title: Run experiments
summary: Try one hypothesis a turn, keep what improves a number, and revert what does not.

questions:
  - name: metric
    ask: Which command measures it? Its last line must be the number.
    kind: command
    example: npm test && node bench.js
  - name: better
    ask: Which way is better?
    choices: [lower, higher]
  - name: target
    ask: At which number is it done?
    kind: number
    example: "50"
  - name: protect
    ask: Which files make up the metric, besides the scripts that it runs? A change to them needs your review.
    kind: globs
    example: test/**, data/**
    optional: true

goal_name: experiments
objective: Get `${{ metric }}` to ${{ target }} or ${{ better }}
branch: true
# With a metric, LoopX adds one experiment after another until the target is reached.
metric:
  command: ${{ metric }}
  better: ${{ better }}
  target: ${{ target }}
protect:
  - ${{ metric.files }}
  - ${{ protect }}
constraints:
  - Improve what the metric stands for. Keep the behaviour, and do not special-case its inputs.

# Most experiments fail, so more of them in a row are normal here.
limits:
  stall_turns: 5
  max_without_progress: 10
  max_without_completion: 20
