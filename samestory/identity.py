"""When two records are the same article, and the ids that follow from that. Stored state depends on these hashes."""

from xxhash import xxh3_64_intdigest

from samestory.article import Article

_SIGN = 2**63


def _hash(*parts: str) -> int:
    return xxh3_64_intdigest("\0".join(parts).encode()) - _SIGN


def given_id(article: Article) -> str | None:
    return article.id or article.url


def digest(article: Article) -> int:
    """Of the source, the id and the content. With no id, the day stands in, to keep a daily notice's days apart."""
    name = given_id(article) or (article.published.date().isoformat() if article.published else "")
    return _hash(article.source or "", name, article.title.strip(), article.text.strip().replace("\r\n", "\n"))


def revision_key(article: Article) -> int:
    """What the versions of one article share; 0 if it has no id."""
    name = given_id(article)
    return _hash(article.source or "", name) if name else 0


def made_id(article_digest: int, sequence: int) -> str:
    return f"auto-{story_id(article_digest)[:8]}-{sequence}"


def story_id(key: int) -> str:
    """A story's key is the digest of its first article."""
    return f"{key + _SIGN:016x}"


def story_key(story: str) -> int:
    """Raises ValueError if `story` is no story id."""
    if len(bytes.fromhex(story)) != 8:
        raise ValueError(story)
    return int(story, 16) - _SIGN


def split_story_key(story: str, sequence: int, version: int) -> int:
    return _hash(story, str(sequence), str(version))
