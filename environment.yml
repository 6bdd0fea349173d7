# conda env create -f environment.yml && conda activate textcat
name: textcat
channels:
  - conda-forge
dependencies:
  - python>=3.11,<3.14
  - alembic
  - filelock>=3.13
  - ipython>=8.18,<10
  - ipywidgets>=8.1
  - jinja2
  - jupyterlab>=4.2
  - latex2mathml
  - matplotlib-base>=3.9
  - markdown-it-py
  - mdit-py-plugins
  - nbconvert
  - nbformat
  - nbgrader>=0.9.5,<0.9.7
  - nh3
  - numpy>=2.0
  - pandas>=2.2
  - psutil>=6
  - pytest
  - python-dateutil
  - python-tzdata
  - rich
  - ruff>=0.12,<0.18
  - scikit-learn>=1.6
  - scipy>=1.13
  - sqlalchemy>=2
  - traitlets
  - typer>=0.16
  - webencodings
  - pip
  - pip:
      - --editable .
