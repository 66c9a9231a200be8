from pathlib import Path

from oar_ls.protocol.generate import generated_files

for name, text in generated_files().items():
    path = Path(__file__).parents[3] / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="\n")
