lessons:
- counts:
    carried: 0
    errata: 0
    traced: 0
    unchecked: 0
    verified: 22
    wrong: 2
  counts_by_kind:
    claims:
      carried: 0
      errata: 0
      traced: 0
      unchecked: 0
      verified: 1
      wrong: 0
    numerals:
      carried: 0
      errata: 0
      traced: 0
      unchecked: 0
      verified: 9
      wrong: 1
    output:
      carried: 0
      errata: 0
      traced: 0
      unchecked: 0
      verified: 9
      wrong: 1
    words:
      carried: 0
      errata: 0
      traced: 0
      unchecked: 0
      verified: 3
      wrong: 0
  findings:
  - cell: null
    kind: stale-output
    line: 53
    message: 'row ''5'', column ''validation'': written 0.7977, computed 0.7976'
    rule: null
    severity: error
  - cell: null
    kind: stale-number
    line: 75
    message: written 0.0120, computed 0.0119 (final - baseline.test = 0.769841 - 0.757937
      = 0.0119048)
    rule: null
    severity: error
  ledger: lesson.ledger.toml
  ok: false
  path: lesson.md
  questions: []
  rules:
  - id: DO9
    verdict: holds
    why: null
  - id: DO10
    verdict: holds
    why: null
  - id: DO12
    verdict: holds
    why: null
  - id: DO14
    verdict: holds
    why: null
  unconfirmed: []
schema: 1
