"""An instructor's own data set, and ways in which it may have been saved."""

from refcell.exercises.data import load

CODEBOOK = """
[own.columns]
Dose = "mg"
[own.levels]
Group = ["Placebo", "None", "Café"]
"""
CLEAN = "Group,Dose,Cost\nCafé,1.5,1200\nNone,,30\nPlacebo,2.25,4\n"
SAVED = {
    "clean": CLEAN,
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "thousands points": "Group;Dose;Cost\nCafé;1,5;1.200\nNone;;30\nPlacebo;2,25;4",
    "thousands commas": CLEAN.replace("1200", '"1,200"'),
    "thousands spaces": CLEAN.replace("1200", "1\xa0200"),
    "title": "Trial, second year\n\n" + CLEAN.replace(",", ";"),
    "padded title": "Trial,,\n,,\n" + CLEAN,
    "remarks": "sep=,\n# Exported today\n" + CLEAN,
    "empty rows and columns": CLEAN.replace("\n", ",\n,,,\n  \n"),
    "spaces": CLEAN.replace(",", " , ").replace("None", '"None\xa0"'),
    "header case": CLEAN.replace("Group,Dose", "GROUP,dose"),
    "separate accents": CLEAN.replace("é", "e\u0301"),
    **{spelt: CLEAN.replace(",,", f",{spelt},") for spelt in ["NA", "#N/A", "n/a", ".", "None"]},
}


def load_own(folder, content, book=CODEBOOK):
    (folder / "datasets").mkdir(exist_ok=True)
    (folder / "datasets/codebook.toml").write_text(book, encoding="utf-8")
    saved = content.encode() if isinstance(content, str) else content
    (folder / "datasets/own.csv").write_bytes(saved)
    return load("own", folder)
