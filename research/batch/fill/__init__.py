"""`--fill`: answers inside a copy of the user's workbook. `job` is the way in; docs/questionnaires.md is the manual."""
