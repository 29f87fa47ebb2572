{ total[substr($4, 2, 14) " " $9] += $10; }
END { for (key in total) printf "%s %.0f\n", key, total[key]; }
