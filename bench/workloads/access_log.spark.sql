CREATE TEMPORARY VIEW requests (ip STRING, ident STRING, usr STRING, stamp STRING, zone STRING,
  request STRING, status INT, size BIGINT, referer STRING, agent STRING)
  USING csv OPTIONS (path 'INPUT', sep ' ');
SELECT substr(stamp, 2, 14), status, count(*), sum(size) FROM requests GROUP BY ALL;
