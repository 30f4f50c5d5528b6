# conda provides Python. pip installs the course and the libraries that pyproject.toml lists, since
# conda-forge does not have them all for Python 3.15.
name: gradient-descent-course
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.15
  - pip
  - pip:
      - -e .
