import shutil
import subprocess

import pytest

needs_latex = pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")),
    reason="needs pdflatex and pdftotext (Debian: texlive-latex-recommended, poppler-utils)",
)


def compiled_text(source):
    """Compile a document with pdfLaTeX, and read the PDF's text back."""
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", source.name]
    done = subprocess.run(
        command, cwd=source.parent, capture_output=True, text=True, errors="replace"
    )
    assert done.returncode == 0, done.stdout[-2000:]
    assert "Float too large" not in done.stdout
    command = ["pdftotext", "-enc", "UTF-8", source.with_suffix(".pdf"), "-"]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
