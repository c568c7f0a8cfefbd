"""The loops that numba compiles. They take and give plain arrays, and import nothing else of ours.

A batch of strings is laid out as Arrow has it: string `n` is `octets[bounds[n] : bounds[n + 1]]`.
Likewise, the tokens of tweet `n` are `ids[offsets[n] : offsets[n + 1]]`.
"""
