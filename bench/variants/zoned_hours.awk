# The peers are told the offset, which does not change within the data.
BEGIN { FS = ","; }
{ start = $1 - $1 % 3600; hour = int(($1 - 18000) / 3600) % 24; total[start " " hour] += 1; }
END { for (key in total) printf "%s %.0f\n", key, total[key]; }
