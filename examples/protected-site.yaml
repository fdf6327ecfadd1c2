# An Agentized site that wants credentials. Put your site's origin below, then:
#   export COMPANY_AGENT_TOKEN="Bearer …"      (the header's whole value)
#   research run examples/protected-site.yaml
question: How many days of leave may be carried into the next year?
sources:
  - agentize: https://handbook.example.com
    header_env: {Authorization: COMPANY_AGENT_TOKEN}   # the variable's name, never the token
    filters: {language: [en]}
