# The open web, with no key:  research run examples/web.yaml
question: How long does the Python project support each feature release?
sources: [web, wikipedia]
include_domains: [python.org, wikipedia.org]   # leave out to read any site
budget: {seconds: 120}
