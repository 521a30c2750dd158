# For a Python on which pip would have to compile PyBullet. From this folder:
#   micromamba create -f environment.yml    (or: conda env create -f environment.yml)
name: morphogen
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - pybullet>=3.25
  - pip
  - pip:
      - .
