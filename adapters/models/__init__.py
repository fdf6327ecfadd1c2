"""The small models that run on this machine: fetched when first needed, converted to int8, and run on onnxruntime."""
