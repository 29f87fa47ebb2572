BEGIN { FS = ","; }
{ total[$3] += int($9 * $9 + $10 * $10); }
END { for (key in total) printf "%s %.0f\n", key, total[key]; }
