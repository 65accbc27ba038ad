"""Fine-tunes a model to write JML contracts, measures it, and serves it.

`train` takes what `laurel contracts dataset` writes. `serve` speaks enough of OpenAI's
chat API for `laurel --model openai:jml --model-url http://127.0.0.1:8100`.
"""

import argparse
import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from statistics import fmean
from typing import Any

import sacrebleu
from rouge_score.rouge_scorer import RougeScorer

# Table 1 of the contracts paper.
SETTINGS: dict[str, Any] = {
    "num_train_epochs": 10,
    "per_device_train_batch_size": 8,
    "learning_rate": 5e-5,
    "warmup_steps": 200,
    "gradient_accumulation_steps": 8,
    "weight_decay": 0.05,
}
# In Laurel's prompt, what follows this line is the method alone.
METHOD_MARKER = "// The method:\n"
# T5's vocabulary lacks these, and JML is full of them.
SYMBOLS = "<\\^`{}~"

Scores = dict[str, float]


@dataclass(frozen=True)
class Pair:
    name: str
    method: str
    contract: str
    fold: int


def read_pairs(path: Path) -> list[Pair]:
    pairs = []
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        try:
            row = json.loads(line)
            pairs.append(Pair(row["name"], row["method"], row["contract"], row["fold"]))
        except (ValueError, KeyError, TypeError) as error:
            raise SystemExit(f"{path}:{number}: this is not a line of a dataset") from error
    return pairs


def look_up(training: list[Pair], tests: list[Pair]) -> list[str]:
    """The baseline: the commonest contract among methods of the same name, or among all."""

    def commonest(pairs: list[Pair]) -> str:
        return Counter(pair.contract for pair in pairs).most_common(1)[0][0]

    def name(pair: Pair) -> str:
        return pair.name.split("(")[0].split(".")[-1]

    return [commonest([it for it in training if name(it) == name(t)] or training) for t in tests]


def score(guesses: list[str], tests: list[Pair]) -> Scores:
    """Table 3 of the paper, but for the cross-entropy. Layout does not count."""
    wanted = [pair.contract for pair in tests]
    both = list(zip(guesses, wanted, strict=True))
    rouge = RougeScorer(["rougeL"])
    return {
        "Exact match": fmean("".join(a.split()) == "".join(b.split()) for a, b in both),
        "BLEU": sacrebleu.corpus_bleu(guesses, [wanted], force=True).score / 100,
        "ROUGE-L": fmean(rouge.score(b, a)["rougeL"].fmeasure for a, b in both),
        "TER": sacrebleu.corpus_ter(guesses, [wanted], normalized=True).score / 100,
    }


class Writer:
    """A model with its tokeniser."""

    def __init__(self, name: str, length: int) -> None:
        # These take long to load, and the rest of this file does without them.
        from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

        self.tokeniser: Any = AutoTokenizer.from_pretrained(name)
        self.model: Any = AutoModelForSeq2SeqLM.from_pretrained(name)
        self.cut = {"truncation": True, "max_length": length}
        unknown = self.tokeniser.unk_token_id
        self.tokeniser.add_tokens([it for it in SYMBOLS if unknown in self.tokeniser.encode(it)])
        if len(self.tokeniser) > self.model.get_input_embeddings().num_embeddings:
            self.model.resize_token_embeddings(len(self.tokeniser))

    def write(self, methods: list[str]) -> list[str]:
        contracts: list[str] = []
        self.model.eval()
        for start in range(0, len(methods), 16):
            batch = methods[start : start + 16]
            inputs = self.tokeniser(batch, padding=True, return_tensors="pt", **self.cut)
            tokens = self.model.generate(
                **inputs.to(self.model.device), max_new_tokens=self.cut["max_length"]
            )
            contracts += self.tokeniser.batch_decode(tokens, skip_special_tokens=True)
        # A symbol that was added comes back with a space after it.
        return [contract.replace("\\ ", "\\").replace("< =", "<=") for contract in contracts]

    def train(self, training: list[Pair], tests: list[Pair], out: Path, **more: Any) -> float:
        """Saves the model in `out`, and returns its cross-entropy on the tests."""
        import torch
        from transformers import DataCollatorForSeq2Seq, Trainer, TrainingArguments

        def encode(pairs: list[Pair]) -> list[Any]:
            return [self.tokeniser(it.method, text_target=it.contract, **self.cut) for it in pairs]

        arguments = TrainingArguments(
            str(out),
            save_strategy="no",
            report_to="none",
            dataloader_pin_memory=torch.cuda.is_available(),
            **(SETTINGS | more),
        )
        collator = DataCollatorForSeq2Seq(self.tokeniser, self.model)
        trainer = Trainer(self.model, arguments, collator, train_dataset=encode(training))
        trainer.train()
        self.model.save_pretrained(out)
        self.tokeniser.save_pretrained(out)
        return float(trainer.evaluate(encode(tests))["eval_loss"])


def train(options: argparse.Namespace) -> None:
    pairs = read_pairs(options.dataset)
    results: list[tuple[Scores, Scores]] = []
    for fold in options.fold or sorted({pair.fold for pair in pairs}):
        training = [pair for pair in pairs if pair.fold != fold]
        tests = [pair for pair in pairs if pair.fold == fold]
        if not training or not tests:
            raise SystemExit(f"fold {fold} must hold some of the pairs, and not all of them")
        writer, out = Writer(options.model, options.length), options.out / f"fold-{fold}"
        loss = writer.train(training, tests, out, **dict(options.set))
        own = score(writer.write([pair.method for pair in tests]), tests)
        results.append((own | {"Cross-entropy": loss}, score(look_up(training, tests), tests)))
        print(f"Fold {fold}: trained on {len(training)}, tested on {len(tests)}, saved in {out}")
    print(f"{'Mean of the folds':<20}{'Model':>8}{'Lookup':>8}")
    for metric in results[0][0]:
        sides = [side for side in zip(*results, strict=True) if metric in side[0]]
        print(f"{metric:<20}" + "".join(f"{fmean(it[metric] for it in s):8.3f}" for s in sides))


def listen(write: Callable[[list[str]], list[str]], port: int) -> HTTPServer:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            try:
                request = json.loads(self.rfile.read(int(self.headers["content-length"])))
                method = request["messages"][-1]["content"].split(METHOD_MARKER, 1)[-1]
            except (ValueError, LookupError, TypeError, AttributeError):
                return self.reply(400, {"error": {"message": "this is not a chat request"}})
            message = {"role": "assistant", "content": write([method])[0]}
            return self.reply(200, {"choices": [{"message": message}]})

        def reply(self, status: int, body: object) -> None:
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    return HTTPServer(("127.0.0.1", port), Handler)


def serve(options: argparse.Namespace) -> None:
    server = listen(Writer(options.model, options.length).write, options.port)
    print(f"Serving on http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()


def setting(text: str) -> tuple[str, object]:
    name, value = text.split("=", 1)
    return name, json.loads(value)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    trainer = commands.add_parser("train", help="fine-tune and measure, once for each fold")
    trainer.add_argument("dataset", type=Path)
    trainer.add_argument("--model", default="Salesforce/codet5p-220m", help="a name or a folder")
    trainer.add_argument("--out", type=Path, default=Path("jml-model"))
    trainer.add_argument("--fold", type=int, action="append", help="only this fold")
    trainer.add_argument(
        "--set",
        type=setting,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="one of Hugging Face's training arguments, such as max_steps=100",
    )
    server = commands.add_parser("serve", help="answer Laurel's prompts, on loopback")
    server.add_argument("model", help="a folder that `train` wrote")
    server.add_argument("--port", type=int, default=8100)
    for command, run in [(trainer, train), (server, serve)]:
        command.add_argument("--length", type=int, default=512, help="the most tokens, in or out")
        command.set_defaults(run=run)
    options = parser.parse_args()
    try:
        options.run(options)
    except OSError as error:
        raise SystemExit(f"error: {error}") from error


if __name__ == "__main__":
    main()
