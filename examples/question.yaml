# A question to this project's own manual. It needs no key and no server.
question: How many times is a page retried when it fails to open?
sources:
  - docs: ../docs
    include: ["*.md"]
