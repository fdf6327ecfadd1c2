"""From a draft to the answer. `citations.py` checks every claim, and `report.py` makes the result.

quotes, pointing    where a quote stands, and which words bear a claim out
support, clashes    whether the claim follows from them
model_text          what a model's own words may not hold
"""
