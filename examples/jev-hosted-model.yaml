# Jev judges, and a hosted model gives a verdict. Both are paid services.
#   export TYPESAFE_API_KEY=…  OPENAI_API_KEY=…
#   research run examples/jev-hosted-model.yaml
question: Can a SQLite database in WAL mode be shared over a network file system?
sources: [web]
judge: jev
model: gpt-4.1-mini               # at OPENAI_BASE_URL, else at OpenAI
choices: [yes, no, only with limits]
budget: {seconds: 120, usd: 0.05}
