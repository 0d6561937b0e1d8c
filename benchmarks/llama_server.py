"""llama.cpp's server as a peer, on a Llama-shaped model converted to 8 bits. `llama-server` must be on the PATH."""

import json
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import Request, urlopen

from benchmarks.support import work_folder
from parapivot.basics.machine import usable_cores

SLOTS = 16


def convert(source, target):
    import gguf
    from safetensors.torch import load_file

    config, tokenizer = (json.loads((source / name).read_bytes()) for name in ("config.json", "tokenizer.json"))
    heads, writer = config["num_attention_heads"], gguf.GGUFWriter(target, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    vocabulary, special = tokenizer["model"]["vocab"], {each["content"] for each in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if each in special else gguf.TokenType.NORMAL for each in tokens])
    gguf.SpecialVocab(source, load_merges=True).add_to_gguf(writer)
    names, eight_bits = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, 99), gguf.GGMLQuantizationType.Q8_0
    for name, tensor in load_file(source / "model.safetensors").items():
        weights, own_name = tensor.float().numpy(), names.get_name(name, try_suffixes=[".weight"])
        if "q_proj" in name or "k_proj" in name:
            # Transformers keeps a head's rotary pairs in two halves, and llama.cpp side by side.
            weights = weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        if weights.ndim == 1:
            writer.add_tensor(own_name, weights)
        else:
            writer.add_tensor(own_name, gguf.quantize(weights, eight_bits), raw_dtype=eight_bits)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@contextmanager
def serving(model, **sampling):
    """Yields a function from prompts to their continuations, each up to `stop`. By default it is greedy."""
    from huggingface_hub import hf_hub_download

    path = work_folder() / f"{Path(model).name}.gguf"
    if not path.exists():
        convert(Path(hf_hub_download(model, "model.safetensors")).parent, path)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def complete(prompt, stop):
        body = json.dumps({"prompt": prompt, "temperature": 0, "n_predict": 200, "stop": [stop]} | sampling).encode()
        with urlopen(Request(f"http://127.0.0.1:{port}/completion", body)) as response:
            return json.load(response)["content"]

    options = ["-m", path, "--port", port, "-np", SLOTS, "-c", 512 * SLOTS, "-t", usable_cores(), "--log-disable"]
    with subprocess.Popen(["llama-server", *map(str, options)]) as server, ThreadPoolExecutor(SLOTS) as threads:
        try:
            while server.poll() is None:
                with suppress(OSError), urlopen(f"http://127.0.0.1:{port}/health"):
                    break
                time.sleep(0.2)
            yield lambda prompts, stop: list(threads.map(complete, prompts, [stop] * len(prompts)))
        finally:
            server.terminate()
