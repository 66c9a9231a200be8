base: lua51
globals:
  vim:
    any: true
  assert:
    args:
      - type: any
      - type: string
        required: false
  error:
    args:
      - type: any
