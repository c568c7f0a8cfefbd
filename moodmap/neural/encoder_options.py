"""How an encoder is fine-tuned."""

import pydantic
from pydantic import NonNegativeInt, PositiveFloat, PositiveInt


class EncoderOptions(pydantic.BaseModel, extra="forbid", frozen=True):
    model: str = "FacebookAI/roberta-base"
    epochs: PositiveInt = 4
    batch_size: PositiveInt = 32
    learning_rate: PositiveFloat = 3e-5
    frozen_layers: NonNegativeInt = 0
    max_tweets: PositiveInt = 100_000
