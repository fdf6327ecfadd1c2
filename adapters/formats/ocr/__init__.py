"""Text from pictures, with the `ocr` extra. `engine` finds the words, and `images` is the plug-in for image files."""

from importlib.util import find_spec

MISSING = 'OCR is not installed; in a clone of research-loop: pip install ".[ocr]"'
ILLEGIBLE = "OCR could not read it: it reads print in Latin, Chinese and Japanese letters"


def is_installed() -> bool:
    return all(map(find_spec, ("rapidocr", "onnxruntime")))
