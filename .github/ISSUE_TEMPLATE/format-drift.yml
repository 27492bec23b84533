name: Transcript format drift
description: phax trace refuses a transcript, skips lines of it, or counts it wrongly.
title: "trace: "
body:
  - type: markdown
    attributes:
      value: |
        A transcript holds your prompts, your code and perhaps your keys. Do not attach a whole one.
        "Anonymise a fixture" in docs/trace.md says how to cut it down to a few safe lines.
  - type: input
    id: source
    attributes:
      label: What wrote the file
      description: The tool and its version, and whether this is its session file or its output.
      placeholder: codex-cli 0.177.4, session file
    validations:
      required: true
  - type: input
    id: version
    attributes:
      label: Output of phax --version
    validations:
      required: true
  - type: textarea
    id: output
    attributes:
      label: What phax says
      description: The output of `phax trace FILE --summary` and of `phax trace FILE --debug-unknowns`.
      render: text
    validations:
      required: true
  - type: textarea
    id: expected
    attributes:
      label: What is right
      description: The counts or steps that you expected, and how you know.
    validations:
      required: true
  - type: textarea
    id: sample
    attributes:
      label: A few lines that show it
      description: The file's first line and one record of each kind that goes wrong, anonymised.
      render: json
  - type: checkboxes
    id: checks
    attributes:
      label: The sample
      options:
        - label: I have read every line of it, and it holds nothing private.
          required: true
        - label: It may become a test fixture under the project's licence.
