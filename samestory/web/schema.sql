-- Times are seconds since 1970. A `version` is that of the journal's chapter, by which rows expire.
CREATE TABLE progress (version INTEGER, sequence INTEGER, digest BLOB, zone TEXT);

-- Narrow, so that filters read few pages. What is only shown is in `contents`.
CREATE TABLE articles (
    sequence INTEGER PRIMARY KEY, version INTEGER, story TEXT, verdict TEXT, outlet TEXT,
    time INTEGER, dated INTEGER, reversed INTEGER, correction TEXT
);
CREATE INDEX articles_by_story ON articles (story, outlet);
CREATE INDEX articles_by_outlet ON articles (outlet, time);
CREATE INDEX articles_by_time ON articles (time);
CREATE INDEX articles_by_version ON articles (version);
CREATE TABLE contents (sequence INTEGER PRIMARY KEY, decision BLOB, lead TEXT, article BLOB);
CREATE VIRTUAL TABLE words USING fts5 (tokens, tokenize = 'porter ascii');

CREATE TABLE stories (
    number INTEGER PRIMARY KEY,  -- Of its first article.
    id TEXT UNIQUE, started INTEGER, latest INTEGER, articles INTEGER, outlets INTEGER, updates INTEGER,
    reversed INTEGER,
    coverage INTEGER AS (outlets * 1000000 + min(articles, 999999))  -- With few outlets, many stories tie on them.
);
CREATE INDEX stories_by_start ON stories (started);
CREATE INDEX stories_by_latest ON stories (latest);
CREATE INDEX stories_by_coverage ON stories (coverage);

CREATE TABLE corrections (version INTEGER PRIMARY KEY, kind TEXT, story TEXT, target TEXT, record BLOB);
CREATE INDEX corrections_by_story ON corrections (story);

-- Running counts, so that no page load has to count the articles.
CREATE TABLE outlets (outlet TEXT PRIMARY KEY, name TEXT, articles INTEGER) WITHOUT ROWID;
CREATE TABLE tallies (time INTEGER, verdict TEXT, articles INTEGER, PRIMARY KEY (time, verdict)) WITHOUT ROWID;

CREATE TRIGGER count_article AFTER INSERT ON articles BEGIN
    UPDATE outlets SET articles = articles + 1 WHERE outlet = new.outlet;
    INSERT INTO tallies VALUES (new.time / 300 * 300, new.verdict, 1)
    ON CONFLICT (time, verdict) DO UPDATE SET articles = articles + 1;
END;

CREATE TRIGGER forget_article AFTER DELETE ON articles BEGIN
    UPDATE outlets SET articles = articles - 1 WHERE outlet = old.outlet;
    DELETE FROM outlets WHERE outlet = old.outlet AND articles = 0;
    UPDATE tallies SET articles = articles - 1 WHERE time = old.time / 300 * 300 AND verdict = old.verdict;
    DELETE FROM tallies WHERE time = old.time / 300 * 300 AND articles = 0;
    DELETE FROM contents WHERE sequence = old.sequence;
    DELETE FROM words WHERE rowid = old.sequence;
END;
