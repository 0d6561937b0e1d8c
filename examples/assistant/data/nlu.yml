version: "3.1"

nlu:
- intent: book_table
  examples: |
    - I would like to book a table for [four](guests)
    - Can I reserve a table for [tomorrow](day)?
    - We need a table for [two](guests) on [Friday](day)
    - Do you have a free table [tonight](day)?
    - I want to make a reservation
    - Please book us in for [Saturday](day)
- intent: cancel_booking
  examples: |
    - I need to cancel my reservation
    - We cannot come on [Friday](day) after all
    - Please cancel the table that I booked
    - How do I cancel a booking?
    - Our plans have changed, so we will not need the table
    - Take my name off the list for [tomorrow](day)
- intent: opening_hours
  examples: |
    - When do you open?
    - What time does the kitchen close?
    - Are you open late?
    - Tell me your opening hours
    - How early can we come for lunch?
    - Are you open on public holidays?
- intent: ask_diet
  examples: |
    - Do you have vegetarian dishes?
    - Is there anything without gluten on the menu?
    - My daughter is allergic to nuts
    - Can you cook a vegan meal?
    - Which dishes contain milk?
    - I cannot eat shellfish

- synonym: tomorrow
  examples: |
    - tmrw
