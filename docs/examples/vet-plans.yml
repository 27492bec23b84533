# Vets phax's config and plans on each pull request. It calls no model, and needs no secret.
#
# Copy it to .github/workflows/, and set two variables of the repository: PHAX_REPOSITORY,
# the OWNER/NAME that you get phax's source from, and PHAX_REF, the tag or commit to use.
name: Vet plans

on: pull_request

permissions:
  contents: read

jobs:
  vet:
    runs-on: ubuntu-latest
    steps:
      - name: Check the variables
        if: vars.PHAX_REPOSITORY == '' || vars.PHAX_REF == ''
        run: echo "Set PHAX_REPOSITORY and PHAX_REF." && exit 1
      - uses: actions/checkout@v5
        with:
          path: project
      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.PHAX_REPOSITORY }}
          ref: ${{ vars.PHAX_REF }}
          path: phax
      - uses: actions/setup-go@v6
        with:
          go-version-file: phax/go.mod
          cache-dependency-path: phax/go.sum
      - run: make -C phax install
      - run: phax vet
        working-directory: project
