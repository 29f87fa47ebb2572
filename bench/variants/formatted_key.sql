SELECT printf('%s/%s/%04d', country, method, status), count(*)
FROM read_csv('INPUT', header=false, auto_detect=false, columns={'ts':'BIGINT','usr':'VARCHAR','country':'VARCHAR','method':'VARCHAR','path':'VARCHAR','status':'INT','size':'BIGINT','latency':'INT','lat':'DOUBLE','lon':'DOUBLE'})
GROUP BY ALL;
