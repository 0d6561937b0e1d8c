"""Each verdict, in a sentence."""

MEANINGS = {
    "kept": "It is in the export.",
    "not_needed": "It passes the rules, but its utterance already has enough rows.",
    "copy": "It says the same words as its utterance.",
    "duplicate": "An original or another candidate has the same words, and only one of them is considered.",
    "changed_number": "It changes a number, a currency or the order of the numbers.",
    "changed_placeholder": "It loses, repeats or moves a placeholder such as {name}.",
    "changed_address": "It changes a web address, an e-mail address or a handle.",
    "changed_code": "It loses a code such as KX-12.",
    "changed_term": "It loses a term of the glossary.",
    "changed_entity": "It loses an entity, or gives one a role that is wrong or cannot be confirmed.",
    "unknown_tokens": "It holds an invented word, or debris from the translator.",
    "made_up": "It was written with a made-up address or number, or with a gap to fill in.",
    "pivot_language": "Some of it was left in the pivot language.",
    "loop": "It repeats itself, or is far longer than its utterance.",
    "cut_off": "It loses a clause or the end of its utterance.",
    "flipped_negation": "It gains, loses or moves a negation.",
    "opposite": "It swaps a word for one that rules it out, such as open for closed.",
    "swapped_speaker": "It says of the hearer what was said of the speaker, or the reverse.",
    "changed_question": "It turns a question into a statement, or asks something else.",
    "changed_tense": "It puts the present in the past, or the reverse.",
    "broken_grammar": "Its verbs or its articles do not fit, as in: does it have been sent.",
    "obscenity": "It swears.",
    "meaning_lost": "Its meaning is too far from its utterance's.",
    "doubtful": "It may belong to another label, or to none.",
    "reads_badly": "Its grammar is broken, or its wording is too odd.",
    "unchecked_language": "No check can vouch for it in its language, and its engine may be weak. It waits for review.",
    "nearer_other_label": "It is more like another label's examples than its own label's.",
    "drifts_from_label": "It is much less like its label's other examples than its utterance is.",
    "equals_test": "It, or its utterance, is also a test text.",
    "test_utterance": "It belongs to a test utterance.",
    "unsound_source": "Its utterance has broken markup, or a span that cuts a word.",
    "doubted_label": "Its utterance probably has the wrong label, and nobody has confirmed that label.",
    "unfit_for_format": "The export's format cannot hold it, or would misread it.",
    "personal_data": "It was found, and seems to hold a name, an address, a password, or a number that is private.",
    "unmarked_entities": "Its label has entities, and its own could not all be marked.",
    "own": "A person wrote it.",
    "rejected": "A person rejected it.",
    "edited": "A person edited it, and the edit takes its place.",
    "unreviewed": "No person has accepted it, and only what people accepted was asked for.",
}


def explain(verdict: str, is_for_judge: bool) -> str:
    """A doubt about a paraphrase is the judge's. A doubt about any other row is about its label."""
    if verdict == "doubtful" and is_for_judge:
        return "The judge doubts that it is usable."
    return MEANINGS.get(verdict) or f"{verdict.replace('_', ' ').capitalize()}."
