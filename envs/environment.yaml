# conda env create --file envs/environment.yaml
name: frfupdate
channels:
  - conda-forge
dependencies:
  - python=3.11
  - calculix
  - mystran
  - pip
  - pip:
      - -r runtime.txt
      - -e ..
