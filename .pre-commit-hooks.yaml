- id: lessonproof
  name: lessonproof
  description: Checks the output and the prose of each changed lesson.
  entry: lessonproof check --skip-others
  language: python
  files: '\.(md|markdown|qmd|ipynb|txt|py)$'
  require_serial: true
