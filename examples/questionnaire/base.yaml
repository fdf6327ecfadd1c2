# research batch examples/questionnaire/security.xlsx --fill --config examples/questionnaire/base.yaml --out done.xlsx
#
# The policies are made up. They are the only source, so this needs no key.
sources:
  - docs: ./policies
