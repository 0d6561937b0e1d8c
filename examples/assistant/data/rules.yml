version: "3.1"

rules:
- rule: Say when we are open
  steps:
  - intent: opening_hours
  - action: utter_opening_hours
