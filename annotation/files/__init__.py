"""Files in and out: bytes to numbered rows, rows to documents and answers, and back."""
