import json
from http.client import HTTPConnection
from pathlib import Path
from threading import Thread

import pytest

from jml import METHOD_MARKER, Pair, listen, look_up, read_pairs, score

GETTER = "//@ ensures \\result == size;"
GUARD = "//@ requires item != null;"


def pair(name, contract):
    return Pair(name, "", contract, 0)


def test_the_baseline_goes_by_name_and_then_by_frequency():
    training = [pair("A.size()", GETTER), pair("A.add(T)", GUARD), pair("A.put(T)", GUARD)]
    tests = [pair("B.C.size(java.util.List)", ""), pair("B.other()", "")]
    assert look_up(training, tests) == [GETTER, GUARD]


def test_layout_does_not_count_and_a_wrong_guess_does():
    tests = [pair("a", GETTER), pair("b", GUARD)]
    perfect = {"Exact match": 1, "BLEU": 1, "ROUGE-L": 1, "TER": 0}
    assert score([GETTER.replace(" ", "  "), GUARD], tests) == pytest.approx(perfect)
    half = score([GETTER, GETTER], tests)
    assert half["Exact match"] == 0.5 and half["TER"] > 0 and half["BLEU"] < 1


def test_a_dataset_is_read_as_it_is_saved_and_a_bad_line_is_named(tmp_path):
    path = tmp_path / "pairs.jsonl"
    line = json.dumps({"name": "é", "method": "", "contract": GUARD, "fold": 0}, ensure_ascii=False)
    path.write_bytes(f"{line}\r\n".encode("utf-8-sig"))
    assert read_pairs(path) == [pair("é", GUARD)]
    path.write_text(f"{line}\n{{}}\n", "utf-8")
    with pytest.raises(SystemExit, match="pairs.jsonl:2"):
        read_pairs(path)


def test_the_server_hands_on_the_method_alone():
    server = listen(lambda methods: [f"for {methods[0]}"], 0)
    Thread(target=server.serve_forever, daemon=True).start()

    def post(body):
        connection = HTTPConnection("127.0.0.1", server.server_port)
        connection.request("POST", "/v1/chat/completions", json.dumps(body))
        response = connection.getresponse()
        return response.status, json.load(response)

    _, reply = post({"messages": [{"content": f"class A {{}}\n{METHOD_MARKER}int f()"}]})
    assert reply["choices"][0]["message"]["content"] == "for int f()"
    assert post({"messages": []})[0] == 400
    server.shutdown()


def test_a_dataset_in_format_1_opens():
    (only,) = read_pairs(Path(__file__).parent / "samples/pairs-1.jsonl")
    assert (only.name, only.fold) == ("Shelf.titleAt(int)", 0)
    assert only.method.startswith("public String") and only.contract.count("//@ ") == 2
