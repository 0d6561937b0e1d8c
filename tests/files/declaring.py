"""One small bot as each tool exports it, with a label's description and a list of entity values."""

ABOUT, CITIES = {"fly": "Books a flight."}, {"city": [["New York", "NYC"], ["Rome"]]}
ENTRIES = [{"value": "New York", "synonyms": ["New York", "NYC"]}, {"value": "Rome", "synonyms": []}]
EXAMPLE = {"text": "fly to Oslo", "intent": "fly"}
DOCUMENTS = {
    "watson": {
        "intents": [{"intent": "fly", "description": ABOUT["fly"], "examples": [{"text": "fly to Oslo"}]}],
        "entities": [{"entity": "city", "values": [*ENTRIES, {"value": "code", "patterns": ["[A-Z]{3}"]}]}],
    },
    "clu": {
        "assets": {
            "intents": [{"category": "fly", "description": ABOUT["fly"]}],
            "entities": [
                {
                    "category": "city",
                    "list": {
                        "sublists": [
                            {"listKey": "US_1", "synonyms": [{"language": "en-us", "values": ["New York", "NYC"]}]},
                            {
                                "listKey": "IT_1",
                                "synonyms": [{"language": "de", "values": ["Rom"]}, {"values": ["Rome"]}],
                            },
                        ]
                    },
                }
            ],
            "utterances": [EXAMPLE],
        }
    },
    "luis": {
        "intents": [{"name": "fly", "description": ABOUT["fly"]}],
        "entities": [{"name": "trip", "children": [{"name": "city", "features": [{"modelName": "places"}]}]}],
        "closedLists": [
            {"name": "places", "subLists": [{"canonicalForm": "New York", "list": ["NYC"]}, {"canonicalForm": "Rome"}]}
        ],
        "utterances": [EXAMPLE],
    },
    "alexa": {
        "interactionModel": {
            "languageModel": {
                "intents": [{"name": "fly", "slots": [{"name": "city", "type": "PLACE"}], "samples": ["to {city}"]}],
                "types": [{"name": "PLACE", "values": [{"name": each} for each in ENTRIES]}],
            }
        }
    },
    "snips": {
        "intents": {"fly": {"utterances": [{"data": [{"text": "Oslo", "slot_name": "city", "entity": "place"}]}]}},
        "entities": {"place": {"data": ENTRIES}},
    },
}
