# research batch examples/batch/vendors.csv --config examples/batch/base.yaml --out answers.xlsx
#
# Each row of vendors.csv names its own contract. They are made up, and the only source, so this needs no key.
question: "Within how many days are invoices due?"
sources:
  - docs: "../grid/contracts/{Contract}.md"
