"""Times llguidance on the cases from stdin, as `timeCase` in engine.ts does for the other engines."""

import ctypes
import json
import os
import sys
from time import perf_counter, process_time
from typing import Any

from llguidance import LLMatcher, LLTokenizer

now = process_time if os.environ.get("BENCH_CPU_TIME") else perf_counter

tokenizer = LLTokenizer(sys.argv[1], eos_token=int(sys.argv[2]))
mask = (ctypes.c_uint32 * ((tokenizer.vocab_size + 31) // 32))()
address, size = ctypes.addressof(mask), ctypes.sizeof(mask)


def time_instance(matcher: Any, tokens: list[int]) -> list[float] | None:
    times = []
    for token in tokens:
        start = now()
        matcher.unsafe_compute_mask_ptr(address, size)
        if not (mask[token >> 5] >> (token & 31) & 1 and matcher.consume_token(token)):
            return None
        times.append((now() - start) * 1000)
    return times


def time_case(case: dict[str, Any]) -> dict[str, Any] | None:
    schema = json.dumps(case["schema"])
    start = now()
    try:
        matcher = LLMatcher(tokenizer, LLMatcher.grammar_from_json_schema(schema), log_level=0)
    except ValueError:
        return None
    matcher.unsafe_compute_mask_ptr(address, size)
    first_mask = (now() - start) * 1000
    if matcher.is_error():
        return None
    instances = [time_instance(matcher.deep_copy(), tokens) for tokens in case["instances"]]
    return {"firstMask": first_mask, "instances": instances}


json.dump([time_case(case) for case in json.load(sys.stdin)], sys.stdout)
