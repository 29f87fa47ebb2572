# The peers are told the offset, which does not change within the data.
BEGIN { FS = ","; }
{ total[($1 - $1 % 3600) " " int(($1 - 18000) / 3600) % 24] += 1; }
END { for (key in total) printf "%s %.0f\n", key, total[key]; }
