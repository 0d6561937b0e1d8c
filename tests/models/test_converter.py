"""The converter, against CTranslate2's own tool and against PyTorch, on tiny models with random weights."""

import shutil

import ctranslate2
import numpy as np
import pytest
import torch
import transformers
from ctranslate2.converters import TransformersConverter
from safetensors.torch import load_file

from parapivot.models.cache import model_identity, run_converter
from parapivot.models.checkpoints import read_checkpoint
from parapivot.models.conventions import chat_conventions
from parapivot.models.converter import convert
from tests import tiny_models

TEXT = "I forgot my password, and my card was declined when I tried to add a second shipping address"
T5 = {"d_model": 64, "d_kv": 16, "d_ff": 96, "num_layers": 2, "num_heads": 4, "decoder_start_token_id": 0}
LLAMA = {
    "hidden_size": 64,
    "intermediate_size": 96,
    "num_hidden_layers": 4,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 16,
}


@pytest.fixture(scope="module")
def tokenizer():
    return tiny_models.byte_tokenizer()


def random_model(kind, tokenizer, **options):
    """Norms and biases start out plain, which would hide a converter that lost them."""
    ids = {"vocab_size": len(tokenizer), "pad_token_id": 1, "bos_token_id": 0, "eos_token_id": 2}
    config = transformers.AutoConfig.for_model(kind, **ids | options)
    torch.manual_seed(0)
    maker = transformers.AutoModelForSeq2SeqLM if config.is_encoder_decoder else transformers.AutoModelForCausalLM
    model = maker.from_config(config).eval()
    for name, weight in model.state_dict().items():
        if "embed_positions" not in name:
            weight.normal_(weight.ndim == 1 and "bias" not in name, 0.15)
    return model


def save(folder, model, tokenizer, **options):
    model.save_pretrained(folder, **options), tokenizer.save_pretrained(folder)
    return folder


def scores(folder, tokenizer, compute_type="int8"):
    tokens = tokenizer.tokenize(TEXT)
    if (folder / "vocabulary.json").exists():
        [result] = ctranslate2.Generator(str(folder), compute_type=compute_type).score_batch([tokens])
    else:
        [result] = ctranslate2.Translator(str(folder), compute_type="float32").score_batch([tokens], [tokens[::-1]])
    return np.array(result.log_probs)


def true_scores(model, tokenizer):
    ids = tokenizer(TEXT, add_special_tokens=False, return_tensors="pt").input_ids
    return model(ids).logits[0, :-1].log_softmax(-1).gather(1, ids[0, 1:, None])[:, 0].detach().numpy()


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("marian", tiny_models.SIZE | {"scale_embedding": True, "decoder_start_token_id": 1}),
        ("m2m_100", tiny_models.SIZE),
        ("t5", T5),
        ("mt5", T5),
        ("gpt2", {"n_embd": 64, "n_layer": 2, "n_head": 2}),
    ],
)
def test_a_model_scores_as_it_does_after_the_librarys_conversion(tmp_path, tokenizer, kind, options):
    # The library drops Marian's last token, which is for padding.
    extra = {"vocab_size": len(tokenizer) + 1} if kind == "marian" else {}
    source = save(tmp_path / "source", random_model(kind, tokenizer, **options | extra), tokenizer)
    convert("scoring", source, tmp_path / "ours")
    TransformersConverter(str(source)).convert(str(tmp_path / "theirs"), quantization="int8")
    assert scores(tmp_path / "ours", tokenizer) == pytest.approx(scores(tmp_path / "theirs", tokenizer), abs=1e-3)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("llama", {"attention_bias": True, "mlp_bias": True}),
        ("mistral", {}),
        ("qwen2", {"tie_word_embeddings": True}),
        ("qwen3", {"head_dim": 24}),
        ("smollm3", {"no_rope_layer_interval": 2}),
    ],
)
def test_a_smoothed_model_from_bfloat16_shards_scores_as_it_does_in_pytorch(tmp_path, tokenizer, kind, options):
    model = random_model(kind, tokenizer, **LLAMA | options)
    expected = true_scores(model, tokenizer)
    source = save(tmp_path / "source", model.bfloat16(), tokenizer, max_shard_size="100KB")
    assert len(list(source.glob("*.safetensors"))) > 1
    convert("scoring", source, tmp_path / "ours")
    # The weights stay rounded. Sums in 8 bits would add an error of their own, which depends on the processor.
    assert np.abs(scores(tmp_path / "ours", tokenizer, "float32") - expected).mean() < 0.1


def test_a_model_whose_tokenizer_has_no_start_token_loads(tmp_path, tokenizer):
    startless = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer.backend_tokenizer, eos_token="</s>")
    source = save(tmp_path / "source", random_model("smollm3", startless, **LLAMA), startless)
    convert("scoring", source, tmp_path / "ours")
    assert np.isfinite(scores(tmp_path / "ours", startless)).all()


def test_smoothing_saves_a_model_with_one_huge_feature(tmp_path, tokenizer):
    model = random_model("llama", tokenizer, **LLAMA)
    with torch.no_grad():
        for layer in model.model.layers:
            layer.post_attention_layernorm.weight[5] *= 300
            layer.mlp.up_proj.weight[:, 5] /= 300
            layer.mlp.gate_proj.weight[:, 5] /= 300
    source = save(tmp_path / "source", model, tokenizer)
    convert("scoring", source, tmp_path / "ours")
    TransformersConverter(str(source)).convert(str(tmp_path / "theirs"), quantization="int8")
    expected = true_scores(model, tokenizer)
    ours, theirs = (np.abs(scores(tmp_path / name, tokenizer) - expected).mean() for name in ("ours", "theirs"))
    assert ours < theirs / 2


@pytest.mark.parametrize("is_zip", [True, False])
def test_pytorchs_files_are_read_exactly_and_one_cut_short_is_named(tmp_path, is_zip):
    whole = torch.arange(24.0).reshape(4, 6) / 7
    weights = torch.nn.Linear(2, 3).state_dict()
    weights |= {"whole": whole, "view": whole[1:, 2:5].T, "half": whole.half(), "brain": whole.bfloat16()}
    weights |= {"parameter": torch.nn.Parameter(whole + 1), "count": torch.tensor(3)}
    path = tmp_path / "pytorch_model.bin"
    torch.save(weights, path, _use_new_zipfile_serialization=is_zip)
    read = {name: each().astype(float).tolist() for name, each in read_checkpoint(tmp_path).items()}
    assert read == {name: each.tolist() for name, each in weights.items()}
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(ValueError, match=r"pytorch_model\.bin is damaged"):
        read_checkpoint(tmp_path)


@pytest.mark.parametrize("is_zip", [True, False])
def test_a_pickle_that_asks_to_run_code_is_refused(tmp_path, is_zip):
    class Copier:
        def __reduce__(self):
            return shutil.copyfile, (__file__, str(tmp_path / "ran"))

    path = tmp_path / "pytorch_model.bin"
    torch.save({"weight": Copier()}, path, _use_new_zipfile_serialization=is_zip)
    with pytest.raises(ValueError, match=r"asks to run shutil\.copyfile"):
        read_checkpoint(tmp_path)
    assert not (tmp_path / "ran").exists()


def test_a_pickled_model_converts_to_the_same_bytes_and_a_missing_weight_is_named(tmp_path, tokenizer):
    source = save(tmp_path / "source", random_model("m2m_100", tokenizer, **tiny_models.SIZE), tokenizer)
    convert("translating", source, tmp_path / "safe")
    weights = {name: each.clone() for name, each in load_file(source / "model.safetensors").items()}
    (source / "model.safetensors").unlink()
    torch.save(weights, source / "pytorch_model.bin", _use_new_zipfile_serialization=False)
    convert("translating", source, tmp_path / "pickled")
    assert (tmp_path / "safe/model.bin").read_bytes() == (tmp_path / "pickled/model.bin").read_bytes()
    del weights["model.decoder.layers.0.fc2.weight"]
    torch.save(weights, source / "pytorch_model.bin")
    with pytest.raises(ValueError, match=r"^its weights lack model\.decoder\.layers\.0\.fc2\.weight"):
        run_converter("translating", source, tmp_path / "lacking")


def test_converted_folders_are_known_by_their_weights(tmp_path, monkeypatch):
    monkeypatch.setenv("PARAPIVOT_CACHE", str(tmp_path))
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / "config.json").write_text("{}")
        (tmp_path / name / "model.bin").write_text(name)
    assert model_identity(str(tmp_path / "a")) != model_identity(str(tmp_path / "b"))


def test_a_thinking_model_starts_with_an_empty_thought_and_no_system_prompt():
    template = (
        "SYSTEM Think long.</s>{% for each in messages %}{{ each.role }}: {{ each.content }}</s>{% endfor %}"
        "{% if add_generation_prompt %}assistant: "
        "{% if enable_thinking is false %}<think></think>{% endif %}{% endif %}"
    )
    tokenizer = tiny_models.byte_tokenizer()
    tokenizer.chat_template = template
    assert chat_conventions(tokenizer) == {
        "before": "<s>user: ",
        "after": "</s>assistant: <think></think>",
        "ends": ["</s>"],
    }
