"""Asking a language model on any OpenAI-compatible server. The writer and the judge called `model` both do.

model                    sizes a request to the context and the budget, and accounts for it
prompt, objects          what is sent, and the JSON object in what the model wrote
server, ollama           where it is, which parameters it takes, and what its refusals mean
turns, streams           waiting for it, and listening to it
completions, prices      what a reply says, and what it cost
"""
