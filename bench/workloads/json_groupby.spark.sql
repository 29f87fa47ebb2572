CREATE TEMPORARY VIEW events (country STRING, status INT, size BIGINT)
  USING json OPTIONS (path 'INPUT');
SELECT country, status, count(*), sum(size) FROM events GROUP BY ALL;
