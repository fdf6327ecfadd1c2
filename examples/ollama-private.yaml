# A folder and a local model. Nothing leaves the machine.
#   ollama pull llama3.2
#   research run examples/ollama-private.yaml
question: What happens to a claim whose quote is not in its passage?
sources:
  - docs: ../docs                 # relative to this file
private: true                     # any service that is not on loopback is an error
model:
  name: llama3.2
  base_url: http://localhost:11434/v1
  temperature: 0                  # Ollama's default, 1, makes small models misquote
  timeout: 240                    # seconds; the first call also loads the model
budget: {seconds: 600}
