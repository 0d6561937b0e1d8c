"""Reading from a model's tokenizer how it expects to be addressed. The engines find this in parapivot.json."""

from typing import Any

_FAMILY_OF_MODEL = {"marian": "marian", "m2m_100": "m2m100", "t5": "t5", "mt5": "t5"}
_FAMILY_OF_TOKENIZER = {"Marian": "marian", "M2M100": "m2m100", "Nllb": "nllb", "MBart50": "mbart", "T5": "t5"}
_SLOT = "\0"


def translator_conventions(tokenizer: Any, model_type: str | None) -> dict[str, Any]:
    """A folder that is already converted no longer states its `model_type`."""
    if model_type and model_type not in _FAMILY_OF_MODEL:
        raise ValueError(f"it is a {model_type} model, which does not translate; use it with the kind local-chat")
    family = _FAMILY_OF_TOKENIZER.get(type(tokenizer).__name__.partition("Tokenizer")[0])
    if model_type and family != "nllb":
        family = _FAMILY_OF_MODEL[model_type]
    if not family and hasattr(tokenizer, "src_lang"):
        raise ValueError(f"parapivot does not know how a {type(tokenizer).__name__} names its languages")
    return {
        # Any other model is taken to know one direction, and is told no language.
        "family": family or "bilingual",
        "source_language": getattr(tokenizer, "source_lang", None),
        "target_language": getattr(tokenizer, "target_lang", None),
    }


def chat_conventions(tokenizer: Any) -> dict[str, Any]:
    """Gives the text before and after a user's message, and the tokens that end an answer."""
    if not tokenizer.chat_template:
        raise ValueError("it has no chat template; use an instruction-tuned model")

    def chat(*turns: str, asking: bool = True) -> str:
        messages = [{"role": ("user", "assistant")[index % 2], "content": turn} for index, turn in enumerate(turns)]
        # A model that would think first then starts its answer with an empty think block.
        options = {"add_generation_prompt": asking, "enable_thinking": False}
        return str(tokenizer.apply_chat_template(messages, tokenize=False, **options))

    # A second turn comes without the template's own system message, which would only slow every step.
    earlier, both = chat("a", "b", asking=False), chat("a", "b", _SLOT)
    start = tokenizer.bos_token if tokenizer("a").input_ids[0] == tokenizer.bos_token_id else ""
    before, after = (start + both.removeprefix(earlier) if both.startswith(earlier) else chat(_SLOT)).split(_SLOT)
    ends = {tokenizer.eos_token, *tokenizer.tokenize(earlier.rpartition("b")[2])[:1]}
    return {"before": before, "after": after, "ends": sorted(ends)}
