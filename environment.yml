# conda env create -f environment.yml && conda activate refcell
# The libraries are declared once, in pyproject.toml, and pinned in constraints.txt.
# All come as wheels, and none needs a library from the system.
name: refcell
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.16
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .[dev]
