# A folder and a local model. Nothing leaves the machine.
#   ollama pull llama3.2
#   research run examples/ollama-private.yaml
question: What happens to a claim whose quote is not in its passage?
sources:
  - docs: ../docs                 # relative to this file
private: true                     # any service that is not on loopback is an error
model: ollama/llama3.2
