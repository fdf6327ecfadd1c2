# A question to a source of your own. First: pip install ./examples/plugin
question: How long are deleted files kept in the trash?
sources:
  - faq: faq.sqlite
judge: lexical  # so that nothing is downloaded
