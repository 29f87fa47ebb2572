CREATE TEMPORARY VIEW events (ts BIGINT, usr STRING, country STRING, method STRING, path STRING,
  status INT, size BIGINT, latency INT, lat DOUBLE, lon DOUBLE) USING csv OPTIONS (path 'INPUT');
SELECT usr, sum(size) FROM events GROUP BY ALL;
