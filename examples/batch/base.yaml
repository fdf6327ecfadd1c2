# research batch examples/batch/topics.csv --config examples/batch/base.yaml --out answers.xlsx
#
# Each row of topics.csv fills the question. The manual is the only source, so this needs no key.
question: "What does {Option} do in {Command}?"
queries: ["{Command} {Option}"]
sources:
  - docs: ../../docs
