FROM python:3.11-slim

RUN useradd --create-home --uid 10001 samestory
WORKDIR /opt/samestory
COPY pyproject.toml README.md LICENSE ./
COPY samestory ./samestory
COPY examples ./examples
RUN pip install --no-cache-dir . && rm -r samestory

USER 10001
ENV HOME=/home/samestory NUMBA_CACHE_DIR=/home/samestory/.cache/numba
# Compile the engine's kernels now, which spares that wait to containers on a processor like the builder's.
# The folder is for a volume, which takes its owner from it.
RUN samestory run examples/news.jsonl > /dev/null && mkdir -p "$HOME/.local/state"

ENTRYPOINT ["samestory"]
CMD ["--help"]
