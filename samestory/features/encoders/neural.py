"""What the parts that need the `neural` extra share."""

from pathlib import Path
from typing import Any

from samestory.errors import ModelError

# Apache-2.0, and trained to place 50 languages in one space.
DEFAULT_TRANSFORMER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def open_transformer(name: str) -> Any:
    """A sentence-transformer from a hub name or a folder, on the CPU."""
    try:
        from sentence_transformers import SentenceTransformer
        from transformers.utils.logging import disable_progress_bar
    except ImportError as error:
        raise ModelError(f'{name} needs the neural extra (pip install ".[neural]" in the clone): {error}') from None
    disable_progress_bar()
    try:
        return SentenceTransformer(name, device="cpu").eval()
    except (OSError, ValueError) as error:
        raise ModelError(f"cannot load the sentence-transformer {name}: {error}") from None


def lasting_name(name: str) -> str:
    """What a model folder records, so that it opens from any working directory."""
    return str(Path(name).resolve()) if Path(name).is_dir() else name


def fastest_precision() -> Any:
    """bfloat16 where the CPU has it and runs it several times faster than float32; elsewhere it is far slower."""
    import torch

    return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
