"""Shows where a language model's numbers part on two GPUs. It needs neither of them.

pip install 'gpufloat[torch,cuda]' transformers
python two_chips.py --chips H100 MI300X
"""

import argparse

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

import gpufloat


def main() -> None:
    parser = argparse.ArgumentParser(description="Shows where a model parts on two GPUs.")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--chips", nargs=2, default=["H100", "MI300X"])
    parser.add_argument("--prompt", default="The same model on two different chips will give")
    arguments = parser.parse_args()

    tokenizer = AutoTokenizer.from_pretrained(arguments.model)
    # Eager attention is made of products, which are modelled. The fused kind is not.
    model = AutoModelForCausalLM.from_pretrained(
        arguments.model, dtype=torch.bfloat16, attn_implementation="eager"
    )
    tokens = tokenizer(arguments.prompt, return_tensors="pt")

    drift = gpufloat.torch.drift(model, arguments.chips, **tokens)
    print(drift)
    for chip, output, ledger in zip(arguments.chips, drift.outputs, drift.ledgers, strict=True):
        logits, ids = output.logits[0, -1].topk(3)
        likeliest = zip(map(tokenizer.decode, ids), logits.tolist(), strict=True)
        print(f"\nOn {chip}, the likeliest next tokens are {dict(likeliest)}.\n\n{ledger}")


if __name__ == "__main__":
    main()
