-- The peers are told the offset, which does not change within the data.
SELECT ts - ts % 3600, (ts - 18000) // 3600 % 24, count(*)
FROM read_csv('INPUT', header=false, auto_detect=false, columns={'ts':'BIGINT','usr':'VARCHAR','country':'VARCHAR','method':'VARCHAR','path':'VARCHAR','status':'INT','size':'BIGINT','latency':'INT','lat':'DOUBLE','lon':'DOUBLE'})
GROUP BY ALL;
