"""Running text: DOCX, ODT, RTF and EPUB."""
