"""The small models of the `local` judge: fetched once, converted to int8, and run on onnxruntime."""
