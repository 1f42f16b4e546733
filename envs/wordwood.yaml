# For `--sdm conda`. wordwood.post-deploy.sh adds the pinned libraries and wordwood itself.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
